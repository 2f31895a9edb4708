#include <lmdb.h>

// NOLINTBEGIN: the linker's --wrap dictates these names.
extern "C" int __real_mdb_env_open(MDB_env*, const char*, unsigned, mdb_mode_t);

extern "C" int __wrap_mdb_env_open(MDB_env* environment, const char* path, unsigned flags,
                                   mdb_mode_t mode) {
  return __real_mdb_env_open(environment, path, flags | MDB_NOSYNC, mode);
}
// NOLINTEND
