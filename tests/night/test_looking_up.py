"""Nights on which two shops' pages stay the same while DNS and the registries say other things."""

import csv
import io
import json
import shutil
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import shoptrace
from shoptrace.crawler.lookups import cache, inquiry
from shoptrace.demo.server import FOREVER, Reply, WebServer
from shoptrace.records import PageKind
from shoptrace.research.dataset import build_dataset
from shoptrace.settings import Settings
from shoptrace.settings.file import overridden
from shoptrace.settings.lookups import LookupSettings
from shoptrace.workspace.lookups import registration
from tests.builders import NO_CART, shop
from tests.commands import invoke

MOVER = "mover.example"
NAMES = [MOVER, "stayer.example"]
OLD, NEW = "203.0.113.5", "198.51.100.7"
HOSTS = {OLD: "Old Racks", NEW: "New Racks"}


def entity(role, **card):
    properties = [[name, {}, "text", value] for name, value in card.items()]
    return {"roles": [role], "vcardArray": ["vcard", properties]}


class World:
    def __init__(self, folder):
        self.folder, self.instead = folder, {}
        self.domain = {"registrar": "Namewell", "status": "active", "created": "2026-03-04"}
        sites = {"iana.test": self.bootstrap, "rdap.test": self.rdap}
        sites |= dict.fromkeys(NAMES, self.page)
        self.web = WebServer(sites, records={name: {"A": [OLD]} for name in NAMES})

    def page(self, request):
        html = shop(request.host, "one").pages[PageKind.HOME].html
        return Reply(html) if request.path == "/" else Reply("", 404)

    def bootstrap(self, request):
        entry = "example" if request.path == "/dns.json" else "0.0.0.0/0"
        return Reply(json.dumps({"services": [[[entry], ["http://rdap.test"]]]}))

    def rdap(self, request):
        _, kind, name = request.path.split("/")
        if kind in self.instead:
            return self.instead[kind]
        if kind == "ip":
            return Reply(
                json.dumps({"name": HOSTS[name], "startAddress": name, "endAddress": name})
            )
        facts = self.domain if name == MOVER else World(None).domain
        record = {
            "status": [facts["status"]],
            "events": [{"eventAction": "registration", "eventDate": facts["created"]}],
            "entities": [
                entity("registrar", fn=facts["registrar"]),
                entity("registrant", fn="Quirin Zabelthorpe", email="qzabel88@mail.example"),
            ],
        }
        return Reply(json.dumps(record))

    def open(self):
        workspace = shoptrace.Workspace(self.folder, create=True)
        lookups = LookupSettings(
            rdap_bootstrap_url="http://iana.test", whois_root="whois.test", pause_seconds=0
        )
        workspace.settings = Settings(network=self.web.network, lookups=lookups, capture=NO_CART)
        return workspace

    def night(self, *, cache_days=7, **options):
        with self.open() as workspace:
            workspace.settings = overridden(workspace.settings, "lookups", cache_days=cache_days)
            return shoptrace.run_night(workspace, urls=NAMES, **options)

    def record(self, name=MOVER):
        with self.open() as workspace:
            return registration(workspace.db, shoptrace.shop(workspace, name).id)

    def run(self, *words):
        result = invoke(" ".join(map(str, (*words, "-w", self.folder))))
        assert result.code == 0, result
        return result.out


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    """It took place three days ago, as far as the look-ups know."""
    world = World(tmp_path_factory.mktemp("first") / "w")
    then = datetime.now(UTC).replace(microsecond=0) - timedelta(days=3)
    with world.web, pytest.MonkeyPatch.context() as earlier:
        for module in (cache, inquiry):
            earlier.setattr(module, "now", lambda: then)
        assert world.night().problems == ()
    return world.folder, then


@pytest.fixture
def then(first_night):
    return first_night[1]


@pytest.fixture
def world(first_night, tmp_path):
    world = World(shutil.copytree(first_night[0], tmp_path / "w", copy_function=shutil.copy))
    with world.web:
        yield world


def text(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def test_the_same_answers_add_no_file_and_only_what_was_asked_gets_a_new_date(world, then):
    files = set(world.folder.glob("files/*/*"))
    night = world.night()
    assert (night.unchanged, night.changes, night.problems) == (2, {}, ())
    assert set(world.folder.glob("files/*/*")) == files
    assert not [request for request in world.web.requests if request.host == "rdap.test"]
    record = world.record()
    assert record.addresses_at > then == record.registrar_at == record.hoster_at
    world.run("export", world.folder / "all.json")
    [mover, _] = json.loads((world.folder / "all.json").read_text())["shops"]
    seen = {one["kind"]: one["last_seen"] for one in mover["identifiers"]}
    assert (seen["registrant"], seen["ip"]) == (text(then), text(record.addresses_at))


def test_a_move_is_a_change_and_its_answers_are_evidence(world, then, tmp_path):
    world.web.records[MOVER] = {"A": [NEW]}
    world.domain["registrar"] = "Quickreg"
    night = world.night(cache_days=0)
    assert (night.unchanged, night.changes) == (2, {"rehosted": 1, "transferred": 1})
    assert night.headline_shops == ((MOVER,), (MOVER,))
    assert world.night().changes == {}
    record = world.record()
    assert (record.addresses, record.hoster, record.registrar) == ((NEW,), "New Racks", "Quickreg")
    now, earlier = world.run("show", MOVER).split("Other look-ups")
    assert "New Racks" in now and "Old Racks" not in now
    assert f"{then:%Y-%m-%d}" in earlier and "Old Racks" in earlier

    world.run("prune", "--older-than", 0)
    world.run("backup", tmp_path / "copy")
    world.folder = tmp_path / "copy"
    assert "is intact" in world.run("verify")
    for name in NAMES:
        world.run("decide", "fake", name)
    world.run("export", tmp_path / "case.zip")
    with zipfile.ZipFile(tmp_path / "case.zip") as pack:
        files = {name: pack.read(name) for name in pack.namelist()}
    row, _ = csv.DictReader(io.StringIO(files["shops.csv"].decode("utf-8-sig")))
    assert (row["ips"], row["hoster"]) == (NEW, "New Racks")
    assert row["hoster_at"] == text(record.hoster_at) > text(then)
    exhibit = files["exhibits-1.html"].decode().split('id="shop-2"')[0]
    assert f"New Racks</bdi> <small>as of {record.hoster_at:%Y-%m-%d %H:%M:%S}" in exhibit
    assert "Old Racks" not in exhibit
    answers = b"".join(files[name] for name in files if MOVER in name and "rdap" in Path(name).name)
    assert all(word in answers for word in (b"New Racks", b"Quickreg", b"Namewell"))

    with world.open() as workspace:
        build_dataset(workspace, tmp_path / "dataset")
    world.folder = tmp_path / "other"
    with world.open() as workspace:
        assert not shoptrace.import_captures(workspace, tmp_path / "dataset").skipped
        mover = shoptrace.shop(workspace, MOVER)
    assert (mover.state, mover.registrar) == ("live", "Quickreg")
    assert (world.record().hoster, world.record().hoster_at) == ("New Racks", record.hoster_at)


def test_the_old_host_is_not_named_for_a_new_address(world):
    world.web.records[MOVER], world.instead["ip"] = {"A": [NEW]}, Reply(status=500)
    assert world.night().changes == {"rehosted": 1}
    assert (world.record().addresses, world.record().hoster) == ((NEW,), "")
    world.instead = {}
    assert (world.night().changes, world.record().hoster) == ({}, "New Racks")


@pytest.mark.parametrize("bad", [Reply(status=500), Reply('{"objectClassName": "domain"}')])
def test_failed_lookups_are_a_problem_and_erase_nothing(world, then, bad):
    before = world.record()
    world.instead = {"domain": bad, "ip": bad}
    night = world.night(cache_days=0)
    assert [problem.split(" look-ups")[0] for problem in sorted(night.problems)] == [
        "2 of 2 host",
        "2 of 2 registration",
    ]
    after = world.record()
    assert (night.changes, after.registrar_at, after.hoster) == ({}, then, before.hoster)
    assert after.registrant_email == before.registrant_email != ""


def test_lookups_that_failed_on_the_first_night_are_made_on_the_second(tmp_path):
    world = World(tmp_path)
    with world.web:
        world.instead["domain"] = Reply(status=500)
        assert "2 of 2 registration look-ups failed" in world.night().problems[0]
        world.instead = {}
        night = world.night()
        assert (night.unchanged, night.changes, night.problems) == (2, {}, ())
        with world.open() as workspace:
            mover = shoptrace.shop(workspace, MOVER)
    assert (mover.registrar, mover.registered_at[:10]) == ("Namewell", "2026-03-04")
    assert mover.evidence_group


@pytest.mark.parametrize("status", ["client hold", "not registered"])
def test_a_suspended_domain_is_shown_as_it_is_now(world, then, status):
    del world.web.records[MOVER], world.web.sites[MOVER]
    world.domain["status"] = status
    if status == "not registered":
        world.instead["domain"] = Reply(status=404)
    night = world.night()
    assert (night.changes, night.problems) == ({"suspended": 1}, ())
    record = world.record()
    assert (record.statuses, record.registrar) == ((status,), "Namewell")
    assert record.statuses_at > then == record.addresses_at


def test_a_shop_that_refuses_us_is_still_followed(world):
    world.web.sites[MOVER] = lambda _: Reply("<title>Forbidden</title>Forbidden", 403)
    assert world.night().changes == {}
    world.web.records[MOVER] = {"A": [NEW]}
    night = world.night()
    assert (night.unchanged, night.changes) == (2, {"rehosted": 1})
    assert world.record().hoster == "New Racks"
    with world.open() as workspace:
        assert shoptrace.shop(workspace, MOVER).state == "blocked"


def test_a_domain_registered_anew_is_not_taken_for_the_old_shop(world):
    world.domain |= {"created": "2026-09-01", "registrar": "Quickreg"}
    assert (world.night(cache_days=0).changes, world.record().registrar) == ({}, "Namewell")
    assert (world.night().changes["new"], world.record().registrar) == (1, "Quickreg")


def test_lookups_that_hang_end_with_the_nights_time(world):
    world.instead["domain"] = Reply(delay=FOREVER)
    night = world.night(cache_days=0, max_duration=timedelta(seconds=12))
    assert night.unchanged == 2
    assert "2 of 2 registration look-ups failed (RDAP: out of time)" in night.problems[0]
