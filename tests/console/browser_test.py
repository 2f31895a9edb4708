"""The console as a records engineer uses it. $REDTAG_BIN is the folder of the two programs."""

import json
import shutil
import unittest
from pathlib import Path
from typing import Any

from hangar import PASSWORD, Browser, Hangar, eventually
from selenium.webdriver.common.keys import Keys

STATION = "hangar-1"


def card(order: int, **changes: Any) -> str:
    return json.dumps({"aircraft_registration": "N512DL", "ata_chapter": 24,
                       "part_number": "BAC27DFR12", "work_order_id": f"WO-{order}", **changes})


class ConsoleTest(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.hangar = self.enterContext(Hangar())
        self.hangar.open()
        self.hangar.add_station(STATION)
        self.hangar.hub("user", "add", "the engineer", "--role", "engineer", given=PASSWORD)

    def tearDown(self) -> None:
        # A script's error, or anything that the content security policy had to stop.
        log = self.browser.get_log("browser")
        self.browser.get("about:blank")
        self.assertEqual([line for line in log if line["source"] != "network"], [])

    def enter(self, page: str, name: str = "the engineer") -> None:
        self.browser.get(f"{self.hangar.url}#/{page}")
        self.browser.sign_in(name)

    def status(self) -> Any:
        return self.hangar.station(STATION, "status")[0]

    def test_three_keys_correct_an_entry_and_close_it_on_the_station(self) -> None:
        verdicts = self.hangar.scan(STATION, [card(1, ata_chapter="2A"), card(2, ata_chapter=240)])
        self.enter("queue")
        self.browser.see("All causes")
        self.browser.press(Keys.ENTER)
        self.browser.see("N512DL · WO-1")
        self.browser.press("1", Keys.ENTER)
        self.browser.see("N512DL · WO-2")

        eventually(lambda: self.status()["open_entries"] == 1)
        key = verdicts[0]["quarantine_key"]
        self.assertEqual(self.hangar.station(STATION, "show", key)[0]["state"], "redriven")
        self.assertEqual([line["record"] for line in self.hangar.hub("ledger")],
                         [json.loads(card(1))])
        history = self.hangar.hub("show", key)[0]["history"]
        self.assertIn("the engineer", [event.get("by") for event in history])

        self.browser.press("d")
        self.browser.press("2", Keys.ENTER)
        self.browser.see("Nothing is waiting.")
        self.assertEqual(self.hangar.hub("trail")[-1]["reason"], "Rescanned")

    def test_typing_is_judged_live_and_a_colleague_is_not_overwritten(self) -> None:
        key = self.hangar.scan(STATION, [card(1, ata_chapter=240)])[0]["quarantine_key"]
        self.enter(f"entry?key={key}")
        eventually(lambda: self.browser.find_elements("css selector", ".failing"))
        self.browser.press("e")
        self.browser.press("32")
        self.browser.see("Passes. It will be filed under WO-1:N512DL")
        self.hangar.hub("dismiss", key, "--reason", "a rescan", "--by", "Bo")
        self.browser.press(Keys.ENTER)
        self.browser.see("nothing of yours was saved")
        self.assertEqual(self.hangar.hub("ledger"), [])

    def test_a_doubtful_reading_is_confirmed_and_the_rest_keeps_its_spelling(self) -> None:
        rules = Path(__file__).parents[2] / "config/rules/part145.json"
        self.hangar.hub("rules", "push", str(rules), "--all", "--wait", "60")
        scanned = card(1, confidence={"part_number": 40, "ata_chapter": 97.0})
        key = self.hangar.scan(STATION, [scanned])[0]["quarantine_key"]
        self.enter(f"entry?key={key}")
        self.browser.see("It matches the page")
        self.browser.press("1", Keys.ENTER)
        self.browser.see("Nothing is waiting.")
        self.assertEqual(self.hangar.hub("show", key)[0]["corrections"][0]["records"],
                         [card(1, confidence={"ata_chapter": 97.0})])

    def test_a_halted_station_is_resumed(self) -> None:
        self.hangar.scan(STATION, [card(order, ata_chapter="24") for order in range(23)])
        self.enter("fleet")
        self.browser.see("in 21 of the last 21 records")
        self.browser.click("Resume…")
        self.browser.press("template fixed", Keys.ENTER)
        self.browser.see("hangar-1 is scanning again.")
        self.assertEqual((self.status()["state"], self.status()["held"]), ("scanning", 0))

    def test_an_override_shows_in_the_ledger_and_can_be_amended(self) -> None:
        key = self.hangar.scan(STATION, [card(1, ata_chapter=5)])[0]["quarantine_key"]
        self.enter(f"entry?key={key}")
        self.browser.click("Accept as written…")
        self.browser.press("an inspection", Keys.ENTER)
        self.browser.see("Nothing is waiting.")
        self.browser.press("a")
        self.browser.see("Give a tail or a work order")
        self.browser.press("n512dl", Keys.ENTER)
        self.browser.see("override")
        self.browser.click("Amend…")
        self.browser.switch_to.active_element.clear()
        self.browser.find_element("name", "record").send_keys(card(1, ata_chapter=25), "\t")
        self.browser.press("it is 25", Keys.ENTER)
        self.browser.see("Line 1 is superseded by line 2.")

    def test_two_cards_run_together_are_split_as_json(self) -> None:
        key = self.hangar.scan(STATION, [card(1, ata_chapter=240)])[0]["quarantine_key"]
        self.enter(f"entry?key={key}")
        self.browser.click("Edit as JSON")
        text = self.browser.find_element("tag name", "textarea")
        text.clear()
        text.send_keys(f"[{card(1)}, {card(2)}]")
        self.browser.see("Passes.")
        text.send_keys(Keys.CONTROL, Keys.ENTER)
        self.browser.see("Nothing is waiting.")
        self.assertEqual(len(self.hangar.hub("ledger")), 2)

    def test_a_clones_clash_is_acknowledged_and_its_conflict_settled(self) -> None:
        self.hangar.hub("enroll", "old", "--out", f"{self.hangar.folder}/old")
        verdicts = self.hangar.station("old", "submit", "-", given=card(1, ata_chapter=240))
        key = verdicts[0]["quarantine_key"]
        shutil.copytree(self.hangar.folder / "old", self.hangar.folder / "clone")
        for name, chapter in (("old", 24), ("clone", 40)):
            self.hangar.station(name, "redrive", key, "-", given=card(1, ata_chapter=chapter))
            self.hangar.station(name, "export", f"{self.hangar.folder}/{name}.redtag")
            self.hangar.hub("import", f"{self.hangar.folder}/{name}.redtag")

        self.enter(f"entry?key={key}")
        self.browser.see("Its corrections disagree.")
        self.browser.find_elements("xpath", "//button[.='Keep this one…']")[1].click()
        self.browser.press("the card says 40", Keys.ENTER)
        self.browser.see("Settled.")
        self.assertEqual([line["record"]["ata_chapter"] for line in self.hangar.hub("ledger")],
                         [40])
        self.browser.get(f"{self.hangar.url}#/alerts")
        self.browser.click("Acknowledge…")
        self.browser.press("a spare card", Keys.ENTER)
        eventually(lambda: "clash" not in [alert["kind"] for alert in self.hangar.hub("alerts")])

    def test_an_admin_adds_and_removes_a_user(self) -> None:
        self.hangar.hub("user", "role", "the engineer", "admin")
        self.enter("users")
        self.browser.click("Add a user…")
        self.browser.press("Bo", Keys.ENTER)
        self.browser.see("Bo can sign in")
        self.assertEqual(len(self.hangar.hub("user", "list")), 2)
        self.browser.press(Keys.ESCAPE)
        self.browser.click("Remove…")
        self.browser.click("Remove")
        eventually(lambda: len(self.hangar.hub("user", "list")) == 1)

    def test_scanned_text_stays_text(self) -> None:
        markup = "<img src=x id=planted onerror=alert(1)><script id=planted></script>"
        self.hangar.scan(STATION, [
            card(1, aircraft_registration=markup + "\u202e", **{markup: markup}),
            card(2, work_order_id=markup), markup])
        key = self.hangar.hub("list")[0]["quarantine_key"]
        self.enter("queue")
        for page, sign in (("queue", "All causes"), (f"entry?key={key}", "As scanned"),
                           ("aircraft?tail=N512DL", "Ledger lines")):
            self.browser.see("Sign out")
            self.browser.get(f"{self.hangar.url}#/{page}")
            self.browser.see(sign)
            self.browser.see(markup)
            self.assertNotIn("\u202e", self.browser.text())
            self.assertEqual(self.browser.find_elements("id", "planted"), [])

    def test_a_wrong_password_is_refused_and_a_viewer_only_looks(self) -> None:
        key = self.hangar.scan(STATION, [card(1, ata_chapter=240)])[0]["quarantine_key"]
        self.hangar.hub("user", "add", "Vic", given=PASSWORD)
        self.browser.get(self.hangar.url)
        self.browser.sign_in("Vic", "not the password")
        self.browser.see("The name or password is wrong.")
        self.browser.refresh()
        self.enter(f"entry?key={key}", "Vic")
        self.browser.see("What was wrong")
        self.assertNotIn("File correction", self.browser.text())
        self.browser.click("Sign out")
        self.browser.see("No account?")


if __name__ == "__main__":
    unittest.main()
