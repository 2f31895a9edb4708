#pragma once

#include <functional>
#include <string>

namespace redtag {

// LMDB trusts its page headers, so a damaged file can crash the reader. While a guard lives, such a
// crash prints `report` and ends the process with status 1, before anything more is written.
class CrashGuard {
 public:
  // Call once, before the first guard.
  static void install();
  // Ends the process as a crash under the current guard would. Does nothing outside one.
  static void trip();

  // Gets the report before the process ends. Such a crash is a bad read in the store's map, with
  // no lock held, so ordinary code can run; it must not use the store.
  static void set_last_act(std::function<void(const std::string&)> act);

  explicit CrashGuard(const std::string& report);
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard();

 private:
  const std::string* outer_;
};

}  // namespace redtag
