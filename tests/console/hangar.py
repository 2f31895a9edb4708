"""A real broker, hub and stations on loopback, and a headless Chromium at the console."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Callable, TypeVar

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service

PASSWORD = "correct horse battery"
PATIENCE_SECONDS = 60
Result = TypeVar("Result")


def eventually(probe: Callable[[], Result]) -> Result:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise AssertionError("it did not happen")
        time.sleep(0.05)
    return result


def program(name: str) -> str:
    found = shutil.which(name, path=f"{os.environ['REDTAG_BIN']}:{os.environ['PATH']}:/usr/sbin")
    if not found:
        raise FileNotFoundError(f"{name} is not installed; run scripts/setup test")
    return found


def rows_of(command: list[str], given: str) -> list[Any]:
    done = subprocess.run([*command, "--json"], input=given, capture_output=True, text=True)
    assert done.returncode in (0, 3), done
    return [json.loads(line) for line in done.stdout.split("\n") if line]


class Hangar(ExitStack):
    def open(self) -> None:
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.hub("init", "--host", "127.0.0.1", "--port", str(free.getsockname()[1]))
        self.start(program("mosquitto"), "-c", f"{self.folder}/hub/mosquitto.conf")
        self.service = self.start(*self.hub_command("run", "--listen", "127.0.0.1:0"))
        self.url = self.hub("console-url", "--wait", str(PATIENCE_SECONDS))[0]["url"]

    def start(self, *command: str) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(command)
        self.callback(self.stop, process)
        return process

    @staticmethod
    def stop(process: "subprocess.Popen[bytes]") -> None:
        process.terminate()
        assert process.wait(PATIENCE_SECONDS) == 0, process.args

    def hub_command(self, *words: str) -> list[str]:
        return [program("redtag-hub"), "--dir", f"{self.folder}/hub", *words]

    def hub(self, *words: str, given: str = "") -> list[Any]:
        return rows_of(self.hub_command(*words), given)

    def station_command(self, name: str, *words: str) -> list[str]:
        home = self.folder / name
        return [program("redtag"), f"--config={home}/redtag.json", f"--data={home}/data", *words]

    def station(self, name: str, *words: str, given: str = "") -> list[Any]:
        return rows_of(self.station_command(name, *words), given)

    def add_station(self, name: str) -> None:
        self.hub("enroll", name, "--out", f"{self.folder}/{name}")
        self.start(*self.station_command(name, "run"))
        eventually((self.folder / name / "data/redtag.sock").exists)

    def scan(self, name: str, records: list[str], *options: str) -> list[Any]:
        """Returns the verdicts, once the hub has the records."""
        verdicts = self.station(name, "submit", *options, "-", given="\n".join(records))
        eventually(lambda: self.station(name, "status")[0]["unsynced"] == 0)
        return verdicts


class Browser(webdriver.Chrome):
    def __init__(self) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                     "disable-background-networking", "disable-component-update",
                     "disable-dev-shm-usage", "no-proxy-server", "window-size=1280,860"):
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # It will not start as root otherwise.
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        super().__init__(service=Service(program("chromedriver")), options=options)

    def text(self) -> str:
        return str(self.execute_script("return document.body.innerText"))

    def see(self, words: str) -> None:
        try:
            eventually(lambda: words in self.text())
        except AssertionError:
            raise AssertionError(f"{words!r} is not in:\n{self.text()}") from None

    def press(self, *keys: str) -> None:
        self.switch_to.active_element.send_keys(*keys)

    def click(self, label: str) -> None:
        def clicked() -> bool:
            try:
                self.find_element("xpath", f"(//a | //button)[.='{label}']").click()
            except WebDriverException:  # It is not there yet, or has just been drawn again.
                return False
            return True
        eventually(clicked)

    def sign_in(self, name: str, password: str = PASSWORD) -> None:
        self.see("No account?")
        self.press(name, "\t")
        self.press(password, "\n")
