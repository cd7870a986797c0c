"""The same story, told to a workspace that abridges its histories and to one that never does."""

import hashlib
import random
from dataclasses import replace
from datetime import timedelta
from functools import cache
from unittest import mock

import pytest

from shoptrace.basics.clock import stamp
from shoptrace.basics.hosts import site_of
from shoptrace.exports import export
from shoptrace.features.extract import extract
from shoptrace.records import Brand, Features, Listing, Placement, Registration, State
from shoptrace.tracking import abridging
from shoptrace.tracking.acting import log_action
from shoptrace.tracking.shop_status import StatusUpdater
from shoptrace.workspace import (
    abridgements,
    captures,
    export_queries,
    history,
    nights,
    pruning,
    sql,
)
from shoptrace.workspace.brands import save_brands
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.listings import listings_of_shop
from shoptrace.workspace.nights import NightKind, NightOutcome
from shoptrace.workspace.observations import visits_to
from shoptrace.workspace.redirects import redirect_sighting
from shoptrace.workspace.shops import ALL_SHOPS, Origin, select_shops
from tests.builders import AT, shop

START = AT - timedelta(days=400)
HOSTS = ["a.example", "b.example", "c.example"]
STATES = [*[State.LIVE] * 6, State.DOWN, *(one for one in State if one is not State.REDIRECT)]
OUTCOMES = [*[NightOutcome.SOUND] * 40, *NightOutcome]


@cache
def page(fake):
    capture = shop("a.example", fake=fake)
    return capture, extract(capture)


class Story:
    def __init__(self, workspace, seed):
        self.workspace, self.db, self.rng = workspace, workspace.db, random.Random(seed)
        save_brands(self.db, [Brand("Velmora"), Brand("Zephrun")])
        self.statuses = StatusUpdater(workspace)
        self.pages = [captures.save_files(workspace.files, c, f, f) for c, f in map(page, (0, 1))]
        self.looks = {host: self.look(host, State.LIVE) for host in HOSTS}
        self.latest, self.answers = {}, {}

    def look(self, host, state):
        rng, saved = self.rng, self.rng.choice(self.pages)
        path = rng.choice(["", "", "", "page"])
        landing = rng.choice([host] * 7 + HOSTS)
        placement = rng.choice(list(Placement)) if path else Placement.UNKNOWN
        title = rng.choice(["Bags", "Bags", "Shoes"])
        features = replace(saved.features, state=state, title=title, placement=placement)
        if rng.random() < 0.3:
            own = Listing(f"https://{landing}/{rng.randrange(3)}", "Bag", on_own_page=True)
            features = replace(features, listings=(own,))
        features = replace(features, assortment=rng.choice(["bags", "velmora", "zephrun"]))
        chain = {} if landing == host else {host: f"https://{host}/{path}"}
        cloaked = frozenset(chain if rng.random() < 0.2 else ())
        url = f"https://{landing}/{path}"
        saved = replace(saved, content=rng.randbytes(16).hex(), extracted=features)
        return replace(saved, url=url, features=features, chain=chain, cloaked=cloaked)

    def looked_up(self, host, at):
        """What the servers say, which changes now and then whatever the site shows."""
        rng = self.rng
        if host not in self.answers or rng.random() < 0.06:
            self.answers[host] = Registration(
                statuses=(rng.choice(["active", "active", "client hold", "server hold"]),),
                addresses=rng.choice([(), ("203.0.113.1",), ("198.51.100.1",)]),
                expires=START + timedelta(days=rng.choice([30, 999])),
            )
        at += timedelta(seconds=rng.randrange(2))
        return replace(self.answers[host], statuses_at=at, addresses_at=at, registrar_at=at)

    def capture(self, night, saved, at):
        name = hashlib.sha256(self.rng.randbytes(16)).hexdigest()
        features = replace(saved.features, registration=self.looked_up(site_of(saved.url), at))
        saved = replace(saved, at=at, manifest=f"{name}.json", features=features)
        return captures.add_capture(self.db, night, saved, Origin.SEARCH)

    def night(self, day):
        db, rng, seen = self.db, self.rng, []
        night = nights.begin_night(db, NightKind.RUN)
        for host in HOSTS:
            at = START + timedelta(days=day, minutes=rng.randrange(2))
            if rng.random() < 0.04:
                self.looks[host] = self.look(host, rng.choice(STATES))
                self.latest.pop(host, None)
            if rng.random() < 0.03:  # a passing failure, or a visit that comes late
                late = timedelta(days=rng.choice([0, rng.randrange(day + 1)]))
                capture_id = self.capture(night, self.look(host, rng.choice(STATES)), at - late)
            elif host in self.latest and rng.random() < 0.85:
                capture_id = self.latest[host]
                captures.add_unchanged(db, night, capture_id, at, (), Origin.SEARCH)
            else:
                capture_id = self.latest[host] = self.capture(night, self.looks[host], at)
            if host in self.latest and rng.random() < 0.1:  # once more in the same night
                again = at + timedelta(minutes=rng.randrange(3))
                captures.add_unchanged(db, night, self.latest[host], again, (), Origin.SEARCH)
            seen += captures.shops_on_the_way(db, night, capture_id)
        self.statuses.refresh(seen)
        nights.set_outcome(db, night, rng.choice(OUTCOMES))
        self.rewrite_the_past(day)
        self.statuses.refresh(sql.column(db, "SELECT id FROM shops"))

    def rewrite_the_past(self, day):
        db, rng = self.db, self.rng
        event = rng.randrange(50)
        if event == 0:
            old = rng.choice(sql.column(db, "SELECT id FROM captures ORDER BY id"))
            captures.replace_features(db, old, self.look(HOSTS[0], rng.choice(STATES)))
        elif event == 1:
            nights.set_outcome(db, rng.randint(1, day + 1), NightOutcome.OUTAGE)
        elif event == 2:
            self.statuses = StatusUpdater(self.workspace)
            self.statuses.threshold = rng.choice([0, 0.5, 2])
        elif event < 7:
            name = rng.choice(sql.column(db, "SELECT name FROM shops ORDER BY name"))
            when = (START + timedelta(days=rng.randint(0, day))).date()
            log_action(
                self.workspace, name, outcome=rng.choice(["reported", "taken-down"]), day=when
            )

    def conclusions(self):
        tables = ("shops", "shop_brands", "takedowns", "fate_changes")
        return [
            sorted(map(tuple, sql.execute(self.db, f"SELECT * FROM {t}")), key=str) for t in tables
        ]

    def records(self):
        db, file = self.db, self.workspace.path / "shops.csv"
        export(self.workspace, file)
        return [
            file.read_text("utf-8"),
            sorted(map(tuple, sql.execute(db, "SELECT * FROM all_observations"))),
            sorted(sql.column(db, pruning._SPARED)),
            export_queries.captures_to_archive(db, ALL_SHOPS),
            *(
                (
                    history.observations(db, one.id),
                    listings_of_shop(db, one.id),
                    history.last_redirected_capture(db, one.id),
                    export_queries.captures_to_exhibit(db, one, ()),
                    export_queries.captures_to_publish(db, one),
                    [redirect_sighting(db, one.id, host) for host in HOSTS],
                )
                for one in select_shops(db, ALL_SHOPS)
            ),
        ]


def tell(folder, seed, every):
    """What was concluded after each night, what is on record at the end, and in how many rows."""
    with (
        Workspace(folder, create=True) as workspace,
        mock.patch.object(abridging, "VISITS_BETWEEN_ABRIDGEMENTS", every),
    ):
        story, concluded = Story(workspace, seed), []
        with workspace.db.writing():
            for day in range(70):
                story.night(day)
                concluded.append(story.conclusions())
        rows = sql.value(workspace.db, "SELECT count(*) FROM observations")
        return concluded, story.records(), rows


@pytest.mark.parametrize("seed", range(8))
def test_statuses_histories_and_exports_are_those_of_the_whole_history(tmp_path, seed):
    *abridged, fewer_rows = tell(tmp_path / "abridged", seed, 1 + seed % 7)
    *whole, rows = tell(tmp_path / "whole", seed, 10**6)
    assert abridged == whole
    assert fewer_rows < rows


@pytest.mark.parametrize("since", ["the same", "down", "no longer a doorway"])
def test_a_steady_site_is_judged_by_a_few_visits_and_shows_all(tmp_path, since):
    with Workspace(tmp_path, create=True) as workspace, workspace.db.writing():
        db, story = workspace.db, Story(workspace, 0)
        story.looked_up = lambda *_: Registration()
        first = later = story.pages[1]
        if since == "down":
            later = replace(first, features=Features(State.DOWN))
        elif since == "no longer a doorway":
            first = replace(first, url="https://b.example/", chain={"a.example": first.url})
        for day in range(140):
            night, at = nights.begin_night(db, NightKind.RUN), START + timedelta(days=day)
            if day % 7 == 0 or since == "down":
                capture_id = story.capture(night, later if day else first, at)
            else:
                captures.add_unchanged(db, night, capture_id, at, (), Origin.SEARCH)
            shop_id = captures.shops_on_the_way(db, night, capture_id)[-1]
            story.statuses.refresh([shop_id])
            nights.set_outcome(db, night, NightOutcome.SOUND)
            assert len(visits_to(db, shop_id)) < (12 if since == "the same" else 22)
        assert len(history.observations(db, shop_id)) == 140
        assert since == "down" or sql.value(db, "SELECT count(*) FROM observations") < 70
        standing = "SELECT count(*) FROM captures WHERE state = 'live' AND NOT superseded"
        assert sql.value(db, standing) <= 3


def test_visits_through_many_doorways_may_end_in_any_order(tmp_path, monkeypatch):
    with Workspace(tmp_path, create=True) as workspace, workspace.db.writing():
        db, story, by_door = workspace.db, Story(workspace, 0), {}
        unpacking = mock.Mock(wraps=abridgements._unpack)
        monkeypatch.setattr(abridgements, "_unpack", unpacking)
        for day in range(14):
            night = nights.begin_night(db, NightKind.RUN)
            for door in story.rng.sample(range(12), 12):
                at = START + timedelta(days=day, seconds=door)
                if day:
                    captures.add_unchanged(db, night, by_door[door], at, (), Origin.SEARCH)
                else:
                    chain = {f"door{door}.example": f"https://door{door}.example/"}
                    by_door[door] = story.capture(night, replace(story.pages[1], chain=chain), at)
                story.statuses.refresh([1])
        assert unpacking.call_count == 1
        assert len(history.observations(db, 1)) == 14 * 12
        assert sql.value(db, "SELECT count(*) FROM observations WHERE shop_id = 1") < 4 * 12


def test_a_hold_amid_many_failures_keeps_its_date(tmp_path):
    with Workspace(tmp_path, create=True) as workspace, workspace.db.writing():
        db, story = workspace.db, Story(workspace, 0)
        hold = START + timedelta(days=25)
        story.looked_up = lambda _, at: Registration(
            statuses=("active" if at < hold else "client hold",), statuses_at=at
        )
        story.capture(nights.begin_night(db, NightKind.RUN), story.pages[1], START)
        story.statuses.refresh([1])
        log_action(workspace, "a.example", outcome="reported", day=START.date())
        for day in range(1, 60):
            night = nights.begin_night(db, NightKind.RUN)
            gone = replace(story.pages[1], features=Features(State.DOWN))
            story.capture(night, gone, START + timedelta(days=day))
            nights.set_outcome(db, night, NightOutcome.SOUND)
            story.statuses.refresh([1])
        assert len(visits_to(db, 1)) < 30
        fate = sql.row(db, "SELECT fate, since FROM takedowns")
        assert tuple(fate) == ("suspended", stamp(hold))
