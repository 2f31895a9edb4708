"""Seeded records of 117 bytes that compress no better than real ones."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

Record = dict[str, str | int]


def records(count: int, first: int = 0, bad_every: int = 100,
            rising: bool = True) -> Iterator[Record]:
    """Each has a work order of its own and a random tail and part, so no two are the same line."""
    chance = random.Random(first)
    for number in range(first, first + count):
        bad = number % bad_every == bad_every - 1
        yield {
            "aircraft_registration": f"N{chance.randrange(100, 600)}DL",
            "ata_chapter": chance.randrange(21, 81) + (200 if bad else 0),
            "part_number": f"{chance.getrandbits(32):08X}-{chance.randrange(100):02}",
            "work_order_id": f"WO-{number if rising else chance.randrange(10**9):09}",
        }


def write_json_lines(path: Path, content: Iterator[Record]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in content)
    return path


def write_csv(path: Path, content: Iterator[Record]) -> Path:
    with path.open("w") as file:
        file.write("Aircraft Registration,ATA Chapter,Part Number,Work Order ID\r\n")
        file.writelines(",".join(map(str, record.values())) + "\r\n" for record in content)
    return path
