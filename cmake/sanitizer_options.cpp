// A sanitizer exits with 1 unless told otherwise, which a test would take for a plain refusal.

extern "C" const char* __asan_default_options() { return "exitcode=86"; }
extern "C" const char* __ubsan_default_options() { return "exitcode=86:print_stacktrace=1"; }
