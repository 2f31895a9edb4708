#pragma once

#include "hub/trust/authority.hpp"

// Which stations belong to the fleet, and the keys by which they and the hub know each other.
namespace redtag::hub {

struct Enrolment {
  std::string station{};
  // Gets the station's configuration and keys.
  Path out{};
  std::vector<std::string> groups{};
  std::uint64_t days = kDefaultCertificateDays;
  // The site's own certificate for the station. Its key need not leave the station.
  Path certificate{};
  Path key{};
  // Gives an enrolled station a new key, as when its card has died. The old key is shut out.
  bool replace = false;
};

void enroll(Hub& hub, const Enrolment& enrolment, const Signature& signature);
void set_groups(Hub& hub, const std::string& station, const std::vector<std::string>& groups,
                const Signature& signature);
// For good: its certificate stays valid, so its name is never used again.
void revoke(Hub& hub, const std::string& station, const Signature& signature);

struct Renewal {
  std::string target{};
  std::uint64_t days = kDefaultCertificateDays;
  // The site's own certificate, for one station.
  Path certificate{};
  // Where to write it, in place of sending it, for one station that can no longer connect.
  Path out{};
};

// These two return the commands that they queued.
std::vector<std::uint64_t> renew_certificates(Hub& hub, const Renewal& renewal,
                                              const Signature& signature);
std::vector<std::uint64_t> rotate_command_key(Hub& hub, const Signature& signature);

}  // namespace redtag::hub
