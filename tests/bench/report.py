"""Prints the benchmark's tables as Markdown. tests/bench/run prepares what it needs."""

import os
import sys
import tempfile
from pathlib import Path

import growth
import targets

TABLES = {"targets": targets, "growth": growth}


def main(names: list[str]) -> None:
    if not set(names) <= set(TABLES):
        sys.exit("usage: tests/bench/run [targets] [growth]")
    for name in names or TABLES:
        table = TABLES[name]
        print("|", " | ".join(table.HEADINGS), "|\n" + "|---" * len(table.HEADINGS) + "|")
        with tempfile.TemporaryDirectory(prefix="redtag-bench-") as scratch:
            for row in table.rows(Path(scratch)):
                print("|", " | ".join(row), "|", flush=True)
        print(f"\n{os.cpu_count()} processors, load average {os.getloadavg()[1]:.1f}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
