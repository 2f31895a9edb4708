# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that the project needs, for scripts/setup and cross/sysroot.

build_tools=(g++ cmake ninja-build dpkg-dev)
agent_libraries=(
  libboost1.81-dev libcjson-dev libcli11-dev libcsv-dev libfmt-dev liblmdb-dev libmbedtls-dev
  libpaho-mqtt-dev libpaho-mqttpp-dev libre2-dev libsimdjson-dev libssl-dev libxxhash-dev
  libzstd-dev
)
hub_libraries=(libcurl4-openssl-dev libsodium-dev libsqlite3-dev)
test_libraries=(libgtest-dev libgmock-dev)
demo_tools=(curl jq mosquitto)
test_tools=(
  "${demo_tools[@]}" libfaketime mosquitto-clients openssl prometheus sqlite3 strace zstd
  chromium chromium-driver python3-selenium
  python3 python3-cryptography python3-jwt python3-paho-mqtt python3-zstandard
  fonts-dejavu-core python3-pil sane-utils tesseract-ocr tesseract-ocr-eng
)
fuzz_tools=(clang libclang-rt-14-dev)
package_tools=(debootstrap lintian procps qemu-user-static systemd systemd-container)
lint_tools=(clang-format clang-tidy flake8 mypy python3 shellcheck)
