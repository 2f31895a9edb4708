"""Runs the real programs, and reads what the kernel counted for them."""

import json
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
BUILD = PROJECT / "build/release"
NEVER_HALT = {"halt": {"threshold": 1}}

Command = list[str | Path]


@dataclass
class Cost:
    seconds: float = 0
    # Handed to the kernel, which for LMDB is whole pages.
    bytes_written: int = 0
    peak_private_mb: float = 0
    output: str = ""


def counter(pid: int, file: str, name: str) -> int:
    found = re.search(rf"^{name}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.M)
    return int(found[1]) if found else 0


def megabytes(pid: int, name: str) -> float:
    return counter(pid, "status", name) * 1024 / 1e6


@contextmanager
def watching(pid: int) -> Iterator[Cost]:
    """The kernel keeps no peak of private memory, so it is sampled."""
    cost = Cost()
    over = threading.Event()

    def sample() -> None:
        while not over.wait(0.01):
            cost.peak_private_mb = max(cost.peak_private_mb, megabytes(pid, "RssAnon"))

    sampler = threading.Thread(target=sample)
    written = counter(pid, "io", "wchar")
    start = time.perf_counter()
    sampler.start()
    try:
        yield cost
        cost.seconds = time.perf_counter() - start
        cost.bytes_written = counter(pid, "io", "wchar") - written
    finally:
        over.set()
        sampler.join()


def run(command: Command, status: int = 0, keep_output: bool = True) -> Cost:
    start = time.perf_counter()
    output = subprocess.PIPE if keep_output else subprocess.DEVNULL
    errors = None if status == 0 else subprocess.DEVNULL
    with subprocess.Popen(command, stdout=output, stderr=errors, text=True) as process:
        with watching(process.pid) as cost:
            cost.output = process.stdout.read() if process.stdout else ""
            # Its counters go when it is reaped.
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    if process.returncode != status:
        raise subprocess.CalledProcessError(process.returncode, command)
    cost.seconds = time.perf_counter() - start
    return cost


@contextmanager
def serving(command: Command) -> Iterator[int]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process.pid
        finally:
            process.terminate()


def wait_until(condition: Callable[[], bool], pause: float = 0.001) -> None:
    deadline = time.monotonic() + 600
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(pause)


class Station:
    """A new, empty station. It takes the place of any that was in the folder."""

    def __init__(self, folder: Path, settings: dict[str, Any] | None = None) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        self.folder = folder
        self.socket = folder / "data/redtag.sock"
        self.config = folder / "redtag.json"
        self.config.write_text(json.dumps({"data": "data"} | (settings or {})))

    def configure(self, settings: dict[str, Any]) -> None:
        self.config.write_text(json.dumps(json.loads(self.config.read_text()) | settings))

    def command(self, *words: str | Path) -> Command:
        return [BUILD / "bin/redtag", "--config", self.config, *words]

    def status(self) -> dict[str, Any]:
        return dict(json.loads(run(self.command("--json", "status")).output))

    def expect(self, **counts: int) -> None:
        """A figure counts only if the work was done."""
        status = self.status()
        assert all(status[name] == count for name, count in counts.items()), (counts, status)

    @contextmanager
    def running(self) -> Iterator[int]:
        with serving(self.command("run")) as pid:
            wait_until(self.socket.exists)
            self.status()
            yield pid


class Hub:
    def __init__(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        run(self.command("init", "--host", "127.0.0.1", "--port", str(port)))

    def command(self, *words: str | Path) -> Command:
        return [BUILD / "bin/redtag-hub", "--dir", self.folder, *words]

    def enroll(self, station: Station) -> None:
        run(self.command("enroll", station.folder.name, "--out", station.folder))

    @contextmanager
    def running(self) -> Iterator[None]:
        broker = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        with serving([broker, "-c", self.folder / "mosquitto.conf"]), serving(self.command("run")):
            yield
