// SQLite syncs with this, and finds it here before it looks in the C library.
extern "C" [[gnu::visibility("default")]] int fdatasync(int /*descriptor*/) { return 0; }
