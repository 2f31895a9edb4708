// A sanitizer exits with 1 unless told otherwise, which a test would take for a plain refusal.

extern "C" const char* __asan_default_options() { return "exitcode=86"; }
extern "C" const char* __ubsan_default_options() { return "exitcode=86:print_stacktrace=1"; }

// Paho C 1.3.12 leaks a message that it is handed in the instant its connection breaks, which a
// test that kills brokers will hit by chance. The MQTT tests check Paho's own heap account instead.
extern "C" const char* __lsan_default_suppressions() { return "leak:libpaho-mqtt3as.so\n"; }
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }

extern "C" const char* __tsan_default_options() { return "exitcode=86:halt_on_error=1"; }
