set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(debian_arch arm64)
set(triple aarch64-linux-gnu)
# Emulating pointer authentication, which qemu's default processor has, is many times slower.
set(emulator qemu-aarch64 -cpu cortex-a53)
include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
