"""The rows that have a target. A ratio's two sides take turns, and the median round counts."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from inputs import records, write_json_lines
from programs import (BUILD, NEVER_HALT, Command, Cost, Hub, Station, counter, megabytes, run,
                      wait_until, watching)

HEADINGS = ["Work", "Measured", "Beside", "Result", "Target", "Met"]
BULK = 500_000
LONE = 10_000
STORED = 5_000_000
ROUNDS = 5
IDLE_SECONDS = 60

Row = list[str]


def at_least(work: str, rate: float, other: str, other_rate: float, target: float) -> Row:
    ratio = rate / other_rate
    return [work, f"{rate:,.0f}/s", f"{other}, {other_rate:,.0f}/s", f"{ratio:.2f}×",
            f"≥ {target:g}×", "yes" if ratio >= target else "**no**"]


def at_most(work: str, value: float, limit: float, unit: str) -> Row:
    return [work, f"{value:.4g} {unit}", "", "", f"≤ {limit:.4g} {unit}",
            "yes" if value <= limit else "**no**"]


def median_round(ours: Callable[[], Cost], theirs: Callable[[], Cost]) -> tuple[Cost, Cost]:
    rounds = [(ours(), theirs()) for _ in range(ROUNDS)]
    return sorted(rounds, key=lambda pair: pair[0].seconds / pair[1].seconds)[ROUNDS // 2]


class Bench:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.rising = write_json_lines(scratch / "rising.jsonl", records(BULK))
        self.peak_mb = 0.0

    def noted(self, cost: Cost) -> Cost:
        self.peak_mb = max(self.peak_mb, cost.peak_private_mb)
        return cost

    def baseline(self, file: Path, count: int = BULK, per_commit: int = 1000) -> Cost:
        store = self.scratch / "baseline"
        shutil.rmtree(store, ignore_errors=True)
        script = Path(__file__).with_name("baseline.py")
        cost = run([os.environ["REDTAG_BASELINE_PYTHON"], script, file, store, str(per_commit)])
        # It is not charged for starting Python.
        cost.seconds = count / int(cost.output)
        return cost

    def submit(self, file: Path, halts: bool = True) -> Cost:
        station = Station(self.scratch / "station", {} if halts else NEVER_HALT)
        cost = run(station.command("submit", "--quiet", file))
        station.expect(received=BULK, held=0)
        return self.noted(cost)

    def in_bulk(self) -> Iterator[Row]:
        bad = write_json_lines(self.scratch / "bad.jsonl", records(BULK, bad_every=1))
        random = write_json_lines(self.scratch / "random.jsonl", records(BULK, rising=False))
        for name, file in [("1% bad", self.rising), ("all bad", bad), ("random order", random)]:
            ours, theirs = median_round(lambda: self.submit(file, halts=file != bad),
                                        lambda: self.baseline(file))
            yield at_least(f"`submit --quiet`, {name}", BULK / ours.seconds,
                           "baseline", BULK / theirs.seconds, 3)
            limit = file.stat().st_size - BULK if file == self.rising else theirs.bytes_written
            yield at_most("– written for each record", ours.bytes_written / BULK, limit / BULK, "B")

    def through_socket(self) -> Cost:
        station = Station(self.scratch / "station")
        with station.running() as pid, watching(pid) as cost:
            subprocess.run(["curl", "-fsS", "--unix-socket", station.socket, "-X", "POST", "-T",
                            self.rising, "http://localhost/v1/records?report=refused"], check=True)
        station.expect(received=BULK, held=0)
        return self.noted(cost)

    def through_hot_folder(self) -> Cost:
        station = Station(self.scratch / "station", {"hot_folders": [{"path": "scans"}]})
        with station.running() as pid:
            copy = Path(shutil.copy(self.rising, station.folder / "scans/scan.tmp"))
            os.sync()
            with watching(pid) as cost:
                copy.rename(copy.with_suffix(".jsonl"))
                wait_until((station.folder / "scans/done/scan.jsonl").exists, 0.005)
        station.expect(received=BULK, held=0)
        return self.noted(cost)

    def other_doors(self) -> Iterator[Row]:
        doors = {"socket": self.through_socket, "hot folder": self.through_hot_folder}
        for name, door in doors.items():
            ours, cli = median_round(door, lambda: self.submit(self.rising))
            yield at_least(f"1% bad, by the {name}", BULK / ours.seconds,
                           "CLI", BULK / cli.seconds, 0.8)
        check = Station(self.scratch / "station").command("check", self.rising)
        ours, theirs = median_round(lambda: self.noted(run(check, status=1, keep_output=False)),
                                    lambda: self.baseline(self.rising))
        yield at_least("`check`", BULK / ours.seconds, "baseline", BULK / theirs.seconds, 10)

    def from_clients(self, file: Path, clients: int) -> Cost:
        station = Station(self.scratch / "station")
        with station.running():
            cost = run([BUILD / "bench-bin/clients_bench", station.socket, file, str(clients)])
        station.expect(received=LONE, held=0)
        return cost

    def one_at_a_time(self) -> Iterator[Row]:
        file = write_json_lines(self.scratch / "lone.jsonl", records(LONE))
        for name, clients, target in [("1 client", 1, 0.8), ("16 clients", 16, 5)]:
            ours, theirs = median_round(lambda: self.from_clients(file, clients),
                                        lambda: self.baseline(file, LONE, per_commit=1))
            yield at_least(f"One record at a time, {name}", LONE / ours.seconds,
                           "baseline at 1 to a commit", LONE / theirs.seconds, target)

    def drain(self) -> Iterator[Row]:
        def once() -> dict[str, float]:
            output = run([BUILD / "bench-bin/drain_bench"]).output
            return dict(json.loads(re.findall(r"^\{.*", output, re.M)[0]))

        runs = sorted((once() for _ in range(3)), key=lambda each: each["rate"] / each["bare_rate"])
        self.peak_mb = max(self.peak_mb, *(each["peak_private_bytes"] / 1e6 for each in runs))
        median = runs[1]
        yield at_least("A backlog into the hub", median["rate"],
                       "bare Paho", median["bare_rate"], 4)
        yield at_most("– on the wire for each record", median["wire_bytes"],
                      median["raw_bytes"] / 2, "B")

    def idle(self) -> Iterator[Row]:
        def processor_seconds(pid: int) -> float:
            threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
            return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

        hub = Hub(self.scratch / "hub")
        station = Station(self.scratch / "station")
        hub.enroll(station)
        run(station.command("submit", "--quiet", self.scratch / "lone.jsonl"))
        with hub.running(), station.running() as pid:
            wait_until(lambda: station.status()["unsynced"] == 0, 0.1)
            time.sleep(5)
            busy, written = processor_seconds(pid), counter(pid, "io", "write_bytes")
            time.sleep(IDLE_SECONDS)
            yield at_most("Idle over TLS: private memory", megabytes(pid, "RssAnon"), 3, "MB")
            yield at_most("– resident", megabytes(pid, "VmRSS"), 11, "MB")
            share = (processor_seconds(pid) - busy) / IDLE_SECONDS
            yield at_most("– processor", 100 * share, 0.1, "%")
            yield at_most("– written to disk", counter(pid, "io", "write_bytes") - written, 0, "B")

    def when_large(self) -> Iterator[Row]:
        def start_up() -> None:
            with station.running():
                pass

        def first_row(command: Command) -> str:
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                assert process.stdout
                row = str(process.stdout.readline())
                process.terminate()
            return row

        def milliseconds(work: Callable[[], object]) -> float:
            start = time.perf_counter()
            work()
            return (time.perf_counter() - start) * 1000

        station = Station(self.scratch / "large")
        file = self.scratch / "more.jsonl"
        rounds = []
        for first in range(0, STORED + 3 * BULK, BULK):
            write_json_lines(file, records(BULK, first))
            os.sync()
            cost = self.noted(run(station.command("submit", "--quiet", file)))
            if first >= STORED:
                rounds.append((cost.seconds, self.submit(file).seconds))
        station.expect(received=STORED + 3 * BULK, held=0)
        full, empty = sorted(rounds, key=lambda pair: pair[0] / pair[1])[1]
        yield at_least("5 million stored: intake", BULK / full, "empty store", BULK / empty, 0.7)

        listing = station.command("--json", "list")
        key = json.loads(first_row(listing))["quarantine_key"]
        works: dict[str, Callable[[], object]] = {
            "start-up, to its first answer": start_up,
            "`status`": station.status,
            "`show`": lambda: run(station.command("show", key)),
            "first rows of `list`": lambda: first_row(listing),
        }
        for name, work in works.items():
            median = sorted(milliseconds(work) for _ in range(ROUNDS))[ROUNDS // 2]
            yield at_most(f"– {name}", round(median), 50, "ms")


def rows(scratch: Path) -> Iterator[Row]:
    bench = Bench(scratch)
    yield from bench.in_bulk()
    yield from bench.other_doors()
    yield from bench.one_at_a_time()
    yield from bench.drain()
    yield from bench.idle()
    yield from bench.when_large()
    yield at_most("Peak private memory in all of the above", bench.peak_mb, 16, "MB")
