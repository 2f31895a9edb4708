# shellcheck shell=bash
# For the scripts that run inside a clean system, which has little but the shell.
set -euo pipefail

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# exits STATUS COMMAND...
exits() {
  local status=0 output
  output=$("${@:2}" 2>&1) || status=$?
  ((status == $1)) || fail "${*:2} ended with $status, not $1: $output"
}

prints() {
  local output
  output=$("${@:2}" 2>&1) || true
  [[ $output == *"$1"* ]]
}

# says TEXT COMMAND...
says() { prints "$@" || fail "${*:2} did not say $1"; }

# soon COMMAND...
soon() {
  local deadline=$((SECONDS + 60))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail "never true: $*"
    sleep 0.2
  done
}

# cards FIRST LAST [CHAPTER]
cards() {
  local order
  for order in $(seq "$1" "$2"); do
    printf '{"aircraft_registration": "N512DL", "ata_chapter": %s, ' "${3:-24}"
    printf '"part_number": "BAC27DFR12", "work_order_id": "WO-%s"}\n' "$order"
  done
}
