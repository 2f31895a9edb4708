# shellcheck shell=bash
# The story that `scripts/demo fleet` tells. Everything listens on loopback only.

export REDTAG_HUB_DIR=hub
stations=(hangar-1 hangar-2 hangar-3)
declare -A agents

start_station() {
  redtag --config "$1/redtag.json" --data "$1/data" run 2>>"$1.log" &
  agents[$1]=$!
}

# Waits until the hub's row for a station satisfies a jq condition.
await() {
  for _ in {1..600}; do
    redtag-hub --json stations | jq -es "any(.station_id == \"$1\" and ($2))" >/dev/null && return
    sleep 0.1
  done
  echo "The hub never showed $1 with $2." >&2
  tail -n 5 ./*.log >&2
  exit 1
}

port=$((20000 + RANDOM % 10000))
while grep -qi ":$(printf '%04x' "$port") " /proc/net/tcp; do ((++port)); done

tell "The hub makes its own authority, and a folder for each station."
expect 0 redtag-hub init --host 127.0.0.1 --port "$port"
for station in "${stations[@]}"; do expect 0 redtag-hub enroll "$station" --out "$station"; done
mosquitto -c hub/mosquitto.conf 2>broker.log &
redtag-hub run 2>hub.log &
for station in "${stations[@]}"; do start_station "$station"; done
for station in "${stations[@]}"; do await "$station" .online; done

tell "Hangar 3 drops off the network. All three go on scanning, and two read the same cards."
kill "${agents[hangar-3]}"
wait "${agents[hangar-3]}"
expect 0 redtag --data hangar-1/data submit --quiet misread.json morning.jsonl
expect 3 redtag --data hangar-2/data submit --quiet morning.jsonl bad-template.jsonl morning.jsonl
expect 0 redtag --data hangar-3/data submit --quiet misread.json misread.json
await hangar-1 '.received == 41 and .unsynced == 0'
await hangar-2 '.state == "halted"'
await hangar-3 '.online | not'
expect 0 redtag-hub stations

tell "Hangar 3 comes back. The misread card is one entry, with each station's count."
start_station hangar-3
await hangar-3 '.received == 2 and .unsynced == 0'
key=$(redtag --data hangar-3/data list --json | jq -r '.quarantine_key[:12]')
expect 0 redtag-hub show "$key"

tell "The office corrects it for the whole fleet, and resumes hangar 2."
expect 0 redtag-hub redrive "$key" corrected.json --by engineer --reason "the card says 24"
expect 0 redtag-hub command hangar-2 resume --by engineer --reason "template restored" --wait 60
await hangar-3 '.open_entries == 0'
await hangar-2 '.unsynced == 0'
expect 0 redtag-hub stations
expect 0 redtag-hub verify

password=$(redtag-hub --json user add demo --role engineer --generate | jq -r .password)
tell "Work the queue at $(redtag-hub console-url --wait 30) as demo, with the password $password"
if [[ -t 0 && -t 1 ]]; then
  read -r -p "Press Enter to stop the fleet and remove its files. "
else
  echo "With no terminal to wait on, the fleet stops now."
fi
