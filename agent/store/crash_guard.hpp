#pragma once

// LMDB trusts its page headers, so a damaged or truncated file can crash the reader.
namespace redtag {

// Call before `survives`, and again in a forked child that has dropped its signal handlers.
void install_crash_guard();
// Acts as a crash would within `survives`, and does nothing outside it.
void trip_crash_guard();

bool survives(void (*call)(const void*), const void* context);

// Returns false if `call` crashed. It is then left without unwinding, so it must own nothing.
template <typename Call>
bool survives(const Call& call) {
  return survives([](const void* context) { (*static_cast<const Call*>(context))(); }, &call);
}

}  // namespace redtag
