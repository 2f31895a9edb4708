# shellcheck shell=bash
# The story that scripts/demo tells by default.

tell "The OCR engine read chapter 24 as 240. The record is quarantined, not filed."
expect 0 cat misread.json
expect 0 redtag submit misread.json
key=$(redtag list --json | jq -r '.quarantine_key[:12]')

tell "Scanned again, it is counted and not stored twice."
expect 0 redtag submit misread.json
expect 0 redtag show "$key"

tell "A records engineer corrects it. The same correction again writes nothing."
expect 0 redtag redrive "$key" corrected.json --by engineer --reason "the card says 24"
expect 0 redtag redrive "$key" corrected.json --by engineer
expect 0 redtag ledger

tell "The original is still there, byte for byte."
expect 0 redtag show "$key" --raw
echo
redtag show "$key" --raw | cmp - <(tr -d '\n' <misread.json)

tell "A morning's cards: two misreads, and one card scanned twice."
expect 0 redtag submit morning.jsonl

tell "A changed template turns chapters into text. The station halts, and holds the rest."
expect 3 redtag submit --quiet bad-template.jsonl
expect 3 redtag gate
expect 0 redtag list --group

tell "Once the cause is mended, a person resumes, and the held records are judged."
expect 0 redtag resume --by engineer --reason "template restored"
expect 0 redtag status
expect 0 redtag verify
