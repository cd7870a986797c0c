"""The short cuts of a clustering, each beside the plain way, on random nights."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest

from benchmarks import scale_web, scale_workspace
from shoptrace.basics.reference_lists import load_lists
from shoptrace.clustering import bcubed_scores
from shoptrace.constraints.mining.evidence import Strength
from shoptrace.constraints.mining.miner import find_links
from shoptrace.pipeline import cluster_workspace
from shoptrace.records import Capture, Features, Hop, Identifier, Page, PageKind, State
from shoptrace.tracking import regrouping
from shoptrace.tracking.regrouping import link_shops
from shoptrace.tracking.shop_status import StatusUpdater
from shoptrace.workspace import captures, nights, sql
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.inputs import load_site_facts, load_sites
from shoptrace.workspace.links import links_of_shop, links_that_differ
from shoptrace.workspace.programs import recount
from shoptrace.workspace.shops import Origin, get_shop
from tests.builders import AT, programs_of, rule

DOMAINS = [f"shop{letter}.test" for letter in "abcdefghijklmnopqrstuvwx"]
NAMES = [
    *DOMAINS,
    *(f"{label}.{domain}" for domain in DOMAINS[:3] for label in ("kim", "lee", "store")),
    *("shopd.test:8080", "bags.co.uk", "one.myshopify.com", "two.myshopify.com", "203.0.113.9"),
]
VALUES = [
    *(Identifier("ga4", f"G-K7Q2M9W4Z{n}", s) for n in range(9) for s in ("home", "privacy")),
    *(Identifier("email", f"kq{n}@{DOMAINS[n]}", "home") for n in range(9)),
    *(Identifier("ip", f"198.18.4.{n}", "dns") for n in range(1, 6)),
    *(Identifier("address", f"{n} kelso road leeds", "home") for n in range(1, 4)),
    *(Identifier(kind, one, "home") for kind in ("link", "shop_link") for one in DOMAINS[::4]),
    *(Identifier("provider", domain, "home") for domain in DOMAINS[:2]),
    Identifier("registrant", "kwame oyelaran", "registration"),
    Identifier("registrant", "domains by proxy llc", "registration"),
    Identifier("phone", "+442079460958", "registration"),
]


def store_random_night(workspace, random, day):
    db, statuses = workspace.db, StatusUpdater(workspace)
    night = nights.begin_night(db, nights.NightKind.IMPORT)
    with db.writing():
        for name in random.sample(NAMES, 20):
            url, at = f"https://{name}/", AT - timedelta(days=100 - 20 * day)
            values = tuple(sorted(random.sample(VALUES, random.randrange(4))))
            platform = random.choice(["", "", "", "WooCommerce", "Shopify", "Shoplazza", "Wix"])
            found = Features(State.LIVE, platform=platform, identifiers=values)
            page = Page(url, random.randbytes(8))
            capture = Capture(url, at, pages={PageKind.HOME: page, PageKind.PRIVACY: page})
            if (start := random.choice(NAMES)) != name and random.random() < 0.1:
                capture = replace(capture, redirects=(Hop(f"https://{start}/"),))
            saved = captures.save_files(workspace.files, capture, found, found)
            origin = random.choice([Origin.LIST] * 4 + [Origin.SEARCH])
            capture_id = captures.add_capture(db, night, saved, origin)
            statuses.refresh(captures.shops_on_the_way(db, night, capture_id))
    nights.finish_night(db, night)


def with_all_values(db, site):
    query = """SELECT kind, value, source FROM shops JOIN own_identifiers own ON shop_id = id
               WHERE name = ? AND shops.current AND own.current"""
    rows = sql.execute(db, query, (site.name,))
    return site._replace(identifiers=tuple(Identifier(*row) for row in rows))


@pytest.mark.parametrize("seed", range(6))
def test_the_shared_values_give_the_links_that_all_values_give(tmp_path, seed):
    with Workspace(tmp_path, create=True) as workspace:
        random, db = Random(seed), workspace.db
        for day in range(4):
            store_random_night(workspace, random, day)
            sites, _ = load_sites(db, load_site_facts(db, 0.5), load_lists())
            whole = [with_all_values(db, site) for site in sites]
            assert whole != sites
            assert (
                link_shops(workspace).mined == find_links(whole, workspace.settings.evidence) != ()
            )


@pytest.mark.parametrize("seed", range(3))
def test_what_is_stored_bit_by_bit_is_what_was_found(tmp_path, seed):
    query = """SELECT kind, value, strength, links.reason, size, group_concat(name, ' ')
               FROM links
               LEFT JOIN link_shops ON link_id = links.id LEFT JOIN shops ON shops.id = shop_id
               GROUP BY links.id"""
    with Workspace(tmp_path, create=True) as workspace:
        random, db = Random(seed), workspace.db
        for day in range(4):
            store_random_night(workspace, random, day)
            programs = cluster_workspace(workspace).programs
            links = link_shops(workspace).evidence.links
            stored = [(*row[:5], sorted(row[5].split())) for row in sql.execute(db, query)]
            assert sorted(stored) == sorted(
                (x.kind, x.value, x.strength, x.reason, len(x.shops), [*x.shops]) for x in links
            )
            assert links_that_differ(db, links) == ([], [])
            assert programs_of(workspace) == set(map(frozenset, programs))
            counted = sql.tuples(db, "SELECT * FROM programs").fetchall()
            sql.execute(db, "UPDATE programs SET counted_edition = NULL")
            recount(db)
            assert sql.tuples(db, "SELECT * FROM programs").fetchall() == counted
        assert sql.column(db, "SELECT id FROM runs") == [4]


@pytest.fixture
def invented(tmp_path, monkeypatch):
    """It is treated as a large one: most shops are twins, and a decision regroups only a part."""
    monkeypatch.setattr(scale_web, "_MOST_WITHOUT_TWINS", 0)
    monkeypatch.setattr(scale_web, "_PROFILES", 50)
    monkeypatch.setattr(regrouping, "_SMALL_WORKSPACE", 0)
    scale_workspace.build(tmp_path, 400)
    with Workspace(tmp_path) as workspace:
        cluster_workspace(workspace)
        yield workspace


def test_an_invented_workspace_has_the_programs_of_its_labels_after_a_night(invented):
    scale_workspace.change_by_a_night(invented, 0.05)
    program_of = {s: shops[0] for shops in cluster_workspace(invented).programs for s in shops}
    labels = scale_web.true_labels(invented.path)
    assert len(labels) == 408
    assert bcubed_scores([*labels.values()], [program_of.get(s, s) for s in labels]).f > 0.97
    assert not sql.execute(invented.db, "PRAGMA foreign_key_check").fetchall()


def test_a_shop_that_leaves_a_soft_link_has_only_its_own_program_regrouped(invented, monkeypatch):
    db, scopes, group_stored = invented.db, [], regrouping.group_stored
    monkeypatch.setattr(
        regrouping, "group_stored", lambda *given: scopes.append(given[-1]) or group_stored(*given)
    )
    soft = (x for x in link_shops(invented).evidence.links if x.strength is Strength.SOFT)
    hosted, members = (
        max(soft, key=lambda x: len(x.shops)).shops,
        set().union(*programs_of(invented)),
    )
    lone = next(name for name in hosted if name not in members)
    rule(invented, "remove", lone)
    assert members.intersection(hosted)
    assert members.isdisjoint(scopes[0])
    assert not links_of_shop(db, get_shop(db, lone).id)
