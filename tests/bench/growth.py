"""Other long work, at a usual size and at ten times that. Ten times the time is linear."""

import json
from collections.abc import Iterator
from pathlib import Path

from inputs import records, write_csv, write_json_lines
from programs import NEVER_HALT, PROJECT, Cost, Hub, Station, run, wait_until

USUAL = 100_000
HEADINGS = ["Work", f"{USUAL:,} records", f"{10 * USUAL:,}", "Growth", "Peak private memory"]

Timings = Iterator[tuple[str, Cost]]


def shipped_rules(name: str) -> dict:
    return dict(json.loads((PROJECT / f"config/rules/{name}.json").read_text()))


def lenient_rules(scratch: Path) -> Path:
    rules = shipped_rules("mro-basic")
    rules["properties"]["ata_chapter"]["maximum"] = 999
    file = scratch / "lenient.json"
    file.write_text(json.dumps(rules))
    return file


def from_csv(scratch: Path, count: int) -> Timings:
    station = Station(scratch / "station")
    file = write_csv(scratch / "index.csv", records(count))
    yield "`submit` of CSV", run(station.command("submit", "--quiet", file))
    station.expect(accepted=count - count // 100)


def with_a_list(scratch: Path, count: int) -> Timings:
    station = Station(scratch / "station", NEVER_HALT)
    parts = scratch / "parts.txt"
    parts.write_text("".join(f"{record['part_number']}\n" for record in records(count)))
    added = run(station.command("--json", "lists", "add", parts))
    yield "`lists add`, as many parts as records", added
    rules = shipped_rules("part145")
    rules["x-redtag"]["lists"] = {
        "parts": {"field": "part_number", "sha256": json.loads(added.output)["sha256"]}}
    (station.folder / "rules.json").write_text(json.dumps(rules))
    station.configure({"rules": "rules.json"})
    yield "`submit` under `part145` with that list", run(
        station.command("submit", "--quiet", scratch / "records.jsonl"))
    assert station.status()["accepted"] > count // 2


def after_a_halt(scratch: Path, count: int) -> Timings:
    station = Station(scratch / "station")
    run(station.command("submit", "--quiet", "/dev/null"))
    run(station.command("halt", "--reason", "benchmark"))
    run(station.command("submit", "--quiet", scratch / "records.jsonl"), status=3)
    yield "`resume`, all held", run(station.command("resume", "--reason", "benchmark"))
    station.expect(received=count, held=0)


def all_bad(scratch: Path, count: int) -> Timings:
    station = Station(scratch / "station", NEVER_HALT)
    file = write_json_lines(scratch / "bad.jsonl", records(count, bad_every=1))
    run(station.command("submit", "--quiet", file))
    yield "`list`, all quarantined", run(station.command("--json", "list"), keep_output=False)
    station.configure({"rules": str(lenient_rules(scratch))})
    yield "`redrive --all` of those", run(station.command("redrive", "--all"), keep_output=False)
    station.expect(open_entries=0)


def to_the_hub(scratch: Path, count: int) -> Timings:
    hub = Hub(scratch / "hub")
    station = Station(scratch / "station")
    hub.enroll(station)
    run(station.command("submit", "--quiet", scratch / "records.jsonl"))
    yield "`ledger`", run(station.command("--json", "ledger"), keep_output=False)
    yield "`verify`", run(station.command("verify"))
    export = station.folder / "export"
    yield "`export`", run(station.command("export", export))
    yield "`restore`", run(Station(scratch / "restored").command("restore", export))
    yield "`redtag-hub import`", run(hub.command("import", export))
    with hub.running(), station.running():
        wait_until(lambda: station.status()["unsynced"] == 0, 0.1)
        push = hub.command("rules", "push", lenient_rules(scratch), "--all", "--wait", "300")
        yield "`redtag-hub rules push --dry-run`", run([*push, "--dry-run"])
        yield "`redtag-hub rules push`", run(push)


def timings(scratch: Path, count: int) -> Timings:
    write_json_lines(scratch / "records.jsonl", records(count))
    for work in (from_csv, with_a_list, after_a_halt, all_bad, to_the_hub):
        yield from work(scratch, count)


def rows(scratch: Path) -> Iterator[list[str]]:
    usual = dict(timings(scratch, USUAL))
    for name, large in timings(scratch, 10 * USUAL):
        yield [name, f"{usual[name].seconds:.2f} s", f"{large.seconds:.2f} s",
               f"{large.seconds / usual[name].seconds:.1f}×", f"{large.peak_private_mb:.1f} MB"]
