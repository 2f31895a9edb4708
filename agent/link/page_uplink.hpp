#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/link/outbox.hpp"
#include "agent/pages/page_store.hpp"
#include "agent/station/station.hpp"
#include "agent/transfer/part_sender.hpp"

namespace redtag {

// Sends the page images that wait, one at a time. It also calls the roll of the acked ones that
// the station still holds, since a hub that was restored from a backup may have lost some.
class PageUplink {
 public:
  PageUplink(const Station& station, Outbox& outbox, PrivateKey key);

  // As on a new connection, or when the hub has been away.
  void start_over();
  // These are signed by a trusted key.
  void on_receipt(const Receipt& receipt);
  void on_roll(const Roll& lacking);
  // Call it only when nothing else waits to be sent. Returns how soon it needs to be called again
  // even if nothing happens, if it does.
  std::optional<Milliseconds> pump();

  // Why a page is set aside, if one is.
  std::string problem() const;

 private:
  struct SetAside {
    std::string reason;
    Milliseconds pause{};
    Milliseconds until{};
  };

  // Returns false if no roll is being called.
  bool call_roll();
  void look_for_pages();
  void send_part();
  void begin(const PageHash& page);
  void finish_page();
  void set_aside(std::string_view reason);
  Milliseconds now() const { return station_.clock().uptime(); }

  const Station& station_;
  Outbox& outbox_;
  PrivateKey key_;
  PageStore pages_;
  PartSender sender_;

  // The last one is being sent.
  std::vector<PageHash> queue_;
  bool begun_ = false;
  // The last part may not have reached the broker yet.
  bool leaving_ = false;
  Milliseconds next_look_{};
  std::map<PageHash, SetAside> set_aside_;

  std::vector<PageHash> uncalled_;
  std::optional<Roll> roll_;
  Milliseconds repeat_roll_at_{};
  Milliseconds next_roll_call_{};
};

}  // namespace redtag
