import json
import random
from dataclasses import replace
from datetime import date, timedelta

import pytest

import shoptrace
from shoptrace.demo.server import Reply
from shoptrace.night.planning import plan_visits
from shoptrace.records import Lookups, PageKind
from shoptrace.settings.file import overridden
from shoptrace.workspace import nights, sql
from shoptrace.workspace.takedowns import Fate
from tests.builders import add, dead, filled, shop
from tests.night.test_looking_up import OLD, World
from tests.takedowns.story import down, live, night_of, on, page

SHOP = "shop.example"
SEEN = {
    "live": lambda day: live(SHOP, day),
    "hold": lambda day: down(SHOP, day, ip="", status="client hold"),
    "registry": lambda day: down(SHOP, day, ip="", status="server hold"),
    "expired": lambda day: down(SHOP, day, ip="", status="client hold", expires="2026-11-01"),
    "deleted": lambda day: replace(down(SHOP, day), lookups=Lookups(unregistered=True)),
    "held-but-up": lambda day: live(SHOP, day, said={"status": "client hold"}),
    "no-server": lambda day: down(SHOP, day),
    "no-dns": lambda day: down(SHOP, day, ip=""),
    "no-lookups": lambda day: dead(SHOP, night_of(day)),
    "emptied": lambda day: page(SHOP, day, 200, "Account Suspended"),
    "elsewhere": lambda day: page(SHOP, day, 404, "Not Found", ip="198.51.100.7"),
    "forbidden": lambda day: page(SHOP, day, 403, "Forbidden"),
    "seized": lambda day: page(SHOP, day, 200, "This domain has been seized"),
    "moved": lambda day: live("new.example", day, redirects=[f"https://{SHOP}/"]),
}


def day(number):
    return str(date(2026, 11, 1) + timedelta(number))


def reported(path):
    workspace = filled(path, [live(SHOP, day(0))], cluster=False)
    with on(day(0)):
        shoptrace.log_action(workspace, SHOP, recipient="Namewell")
    return workspace


def follow_up(workspace):
    return shoptrace.takedowns(workspace, everything=True)[0]


@pytest.mark.parametrize(
    ("story", "fate", "removed_on"),
    [
        ("", Fate.UNCHECKED, None),
        ("live", Fate.LIVE, None),
        ("live hold", Fate.SUSPENDED, 2),
        ("registry", Fate.SUSPENDED, 1),
        ("deleted", Fate.SUSPENDED, 1),
        ("hold no-lookups expired", Fate.SUSPENDED, 1),
        ("expired", Fate.GONE, 1),
        ("held-but-up", Fate.LIVE, None),
        ("live emptied", Fate.LIVE, None),
        ("emptied live emptied live", Fate.LIVE, None),
        ("live emptied emptied", Fate.REMOVED, 2),
        ("emptied emptied expired", Fate.REMOVED, 1),
        ("no-server no-server", Fate.SILENT, None),
        ("no-server no-server no-dns no-server no-dns", Fate.SILENT, None),
        ("no-server no-server no-server hold", Fate.SUSPENDED, 4),
        ("no-server no-server emptied emptied", Fate.REMOVED, 3),
        ("no-server no-server live", Fate.BACK, None),
        ("no-dns no-dns", Fate.GONE, 1),
        ("no-lookups no-lookups", Fate.GONE, 1),
        ("elsewhere elsewhere", Fate.GONE, 1),
        ("forbidden forbidden forbidden", Fate.BLOCKS_US, None),
        ("forbidden live", Fate.LIVE, None),
        ("hold live live", Fate.BACK, 1),
        ("hold live emptied emptied", Fate.REMOVED, 1),
        ("emptied emptied forbidden live", Fate.BACK, 1),
        ("seized", Fate.SEIZED, 1),
        ("moved", Fate.REDIRECTS, None),
    ],
)
def test_fates_are_told_apart_in_any_order(tmp_path, story, fate, removed_on):
    captures = [SEEN[word](day(number)) for number, word in enumerate(story.split(), 1)]
    with reported(tmp_path) as workspace:
        for capture in random.Random(story).sample(captures, len(captures)):
            add(workspace, [capture], cluster=False)
        found = follow_up(workspace)
        assert (found.fate, found.removed_at[:10]) == (fate, day(removed_on) if removed_on else "")
        assert bool(shoptrace.takedowns(workspace)) is not fate.is_down


@pytest.mark.parametrize("outcome", ["outage", "doubtful", "unknown"])
def test_only_a_registrys_hold_counts_on_a_night_that_failed(tmp_path, outcome):
    with reported(tmp_path) as workspace:
        for words, fate in (
            ("no-server emptied emptied", Fate.UNCHECKED),
            ("hold", Fate.SUSPENDED),
        ):
            start = sql.value(workspace.db, "SELECT count(*) FROM captures")
            captures = [SEEN[word](day(n)) for n, word in enumerate(words.split(), start)]
            add(workspace, captures, cluster=False)
            nights.set_outcome(workspace.db, nights.last_night(workspace.db).id, outcome)
            shoptrace.log_action(workspace, SHOP, note="Any entry has its fate worked out anew.")
            assert follow_up(workspace).fate is fate


def test_a_shop_that_was_down_before_its_report_was_not_removed(tmp_path):
    with filled(tmp_path, [live(SHOP, day(0)), SEEN["hold"](day(1))], cluster=False) as workspace:
        shoptrace.log_action(workspace, SHOP, recipient="Namewell", day=date(2026, 11, 5))
        assert (follow_up(workspace).fate, follow_up(workspace).removed_at) == (Fate.SUSPENDED, "")


def test_a_night_refutes_an_entry_that_says_taken_down(tmp_path):
    with reported(tmp_path) as workspace:
        shoptrace.log_action(workspace, "A-0001", outcome="taken-down", day=date(2026, 11, 3))
        add(workspace, [live(SHOP, "2026-11-03")], cluster=False)
        assert follow_up(workspace).removed_at == "2026-11-03T00:00:00Z"
        add(workspace, [live(SHOP, "2026-11-04")], cluster=False)
        assert (follow_up(workspace).fate, follow_up(workspace).removed_at) == (Fate.LIVE, "")


@pytest.mark.parametrize("is_checked", [False, True])
def test_a_shop_counts_as_removed_or_as_still_live_but_not_as_both(tmp_path, is_checked):
    def counted():
        total = shoptrace.report(workspace, period="2026-11").total
        return total.removed, total.still_live

    with reported(tmp_path) as workspace:
        if is_checked:
            add(workspace, [live(SHOP, day(2))], cluster=False)
        assert counted() == (0, 1)
        shoptrace.log_action(workspace, "A-0001", outcome="taken-down", day=date(2026, 11, 6))
        assert counted() == (1, 0)
        add(workspace, [live(SHOP, day(8))], cluster=False)
        assert counted() == (0, 1)


def test_silence_is_a_removal_only_on_an_analysts_word(tmp_path):
    def counted():
        total = shoptrace.report(workspace, period="2026-11").total
        return total.removed, total.still_live, total.back, len(shoptrace.takedowns(workspace))

    with reported(tmp_path) as workspace:
        add(workspace, [SEEN["no-server"](day(n)) for n in (1, 2)], cluster=False)
        assert counted() == (0, 0, 0, 1)
        shoptrace.log_action(workspace, "A-0001", outcome="taken-down", day=date(2026, 11, 4))
        assert counted() == (1, 0, 0, 0)
        add(workspace, [SEEN["no-server"](day(4)), live(SHOP, day(5))], cluster=False)
        assert counted() == (1, 1, 1, 1)


def test_a_reported_shop_is_visited_nightly_until_it_has_long_been_down(tmp_path):
    def planned(number):
        with on(day(number)):
            visits = plan_visits(workspace.db, workspace.settings.night, [], [], [])
        return [one.target.url for one in visits]

    with reported(tmp_path) as workspace:
        assert planned(400) == [SHOP]
        add(workspace, [SEEN["hold"](day(number)) for number in range(1, 12)], cluster=False)
        assert (planned(12), planned(90), planned(92)) == ([SHOP], [SHOP], [])


class Takedowns(World):
    """Five shops on loopback, with their DNS and registry."""

    NAMES = tuple(f"{name}.example" for name in ("held", "off", "out", "shy", "up"))

    def __init__(self, folder):
        super().__init__(folder)
        self.pages, self.holds = {}, set()
        for name in self.NAMES:
            self.restore(name)

    def restore(self, name):
        self.web.sites[name], self.web.records[name] = self.page, {"A": [OLD]}
        self.holds.discard(name)

    def suspend(self, name):
        del self.web.sites[name], self.web.records[name]
        self.holds.add(name)

    def page(self, request):
        html = shop(request.host).pages[PageKind.HOME].html
        return self.pages.get(request.host) or (
            Reply(html) if request.path == "/" else Reply("", 404)
        )

    def rdap(self, request):
        if request.path.startswith("/ip/"):
            return super().rdap(request)
        is_held = request.path.rpartition("/")[2] in self.holds
        return Reply(json.dumps({"status": ["client hold" if is_held else "active"]}))


def test_real_nights_tell_a_mass_takedown_from_an_outage(tmp_path):
    world = Takedowns(tmp_path)
    held, off, out, shy, up = world.NAMES
    with world.web, world.open() as workspace:
        workspace.settings = overridden(workspace.settings, "capture", second_visits=False)
        add(workspace, [shop(name, at=None) for name in world.NAMES])
        shoptrace.log_action(workspace, *world.NAMES, recipient="Everyone")
        assert shoptrace.run_night(workspace).visited == 5
        world.suspend(held)
        world.pages = dict.fromkeys((off, out), Reply("<title>Account Suspended</title>"))
        world.pages[shy] = Reply("<h1>Forbidden</h1>", 403)
        assert shoptrace.run_night(workspace).takedowns == {"blocks-us": 1, "suspended": 1}
        world.restore(held)
        summary = shoptrace.run_night(workspace)
        assert str(summary).endswith("Reported shops: 1 back, 2 removed by the host.")
        fates = [(one.name, one.fate) for one in shoptrace.takedowns(workspace)]
        assert fates == [(held, "back"), (shy, "blocks-us"), (up, "live")]
        for name in world.NAMES:
            del world.web.sites[name], world.web.records[name]
        for _ in range(2):
            summary = shoptrace.run_night(workspace)
            assert summary.takedowns == {} and "our own connection" in " ".join(summary.problems)
        assert [(one.name, one.fate) for one in shoptrace.takedowns(workspace)] == fates
