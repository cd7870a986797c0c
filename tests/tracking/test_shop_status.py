import random
from dataclasses import replace
from datetime import timedelta

import pytest

import shoptrace
from shoptrace.analyst.explaining import explain
from shoptrace.basics.errors import InputError
from shoptrace.records import Arrival, Brand, Capture, Hop, Page, PageKind, Persona
from shoptrace.workspace import history
from shoptrace.workspace.brands import save_brands
from tests.builders import AT, add, dead, filled, programs_of, rule, shop, whois_record

DAY = timedelta(days=1)
NOTICE = (
    b"<title>This domain has been seized</title><h1>This domain has been seized</h1>"
    b"<p>by the Federal Bureau of Investigation pursuant to a seizure warrant.</p>"
)


def standing(workspace, name):
    found = shoptrace.shop(workspace, name)
    return found.role, found.state, found.redirects_to


def test_a_doorway_shows_a_program_but_neither_counts_nor_bridges(tmp_path):
    captures = [
        shop("a1.example", "a", redirects=["https://door.example/one"]),
        shop("a2.example", "a"),
        shop("b.example", redirects=["https://door.example/two"], at=AT - DAY),
        shop("door.example", fake=False, email="sales@realfirm.net", at=AT + DAY),
        shop("c.example", email="sales@realfirm.net"),
    ]
    with filled(tmp_path, captures) as workspace:
        assert standing(workspace, "door.example") == ("doorway", "redirect", "a1.example")
        assert programs_of(workspace) == {frozenset({"a1.example", "a2.example"})}
        [program] = shoptrace.programs(workspace)
        assert (program.size, program.doorways) == (2, 1)
        assert shoptrace.shop(workspace, "door.example").program == program.label


def test_a_shop_that_moves_is_linked_to_its_new_domain(tmp_path):
    with filled(tmp_path, [shop("old.example")]) as workspace:
        add(workspace, [shop("new.example", redirects=["https://old.example/"], at=AT + DAY)])
        assert standing(workspace, "old.example") == ("shop", "redirect", "new.example")
        groups = {one.evidence_group for one in shoptrace.shops(workspace)}
        assert len(groups) == 1 and "" not in groups


def test_hosts_on_a_round_trip_are_no_doorways(tmp_path):
    hops = ["http://a.example/", "https://login.example/", "about:blank"]
    with filled(tmp_path, [shop("a.example", redirects=hops)]) as workspace:
        assert [one.name for one in shoptrace.shops(workspace)] == ["a.example"]


def test_dead_and_seized_shops_keep_their_capture_and_program(tmp_path):
    notice = Capture(
        "https://notice.example/",
        AT + DAY,
        redirects=(Hop("https://door.example/x"), Hop("https://b.example/")),
        pages={PageKind.HOME: Page("https://notice.example/", NOTICE)},
    )
    with filled(tmp_path, [shop(f"{name}.example", "t") for name in "abc"]) as workspace:
        before = {one.name: (one.program, one.capture_id) for one in shoptrace.shops(workspace)}
        add(workspace, [dead("a.example", AT + DAY), notice])
        after = {one.name: (one.program, one.capture_id) for one in shoptrace.shops(workspace)}
        assert before.items() <= after.items()
        assert standing(workspace, "a.example") == ("shop", "down", "")
        assert standing(workspace, "b.example") == ("shop", "seized", "notice.example")
        assert standing(workspace, "door.example")[:2] == ("doorway", "redirect")


def test_a_domain_registered_anew_inherits_nothing(tmp_path):
    first = shop("a.example", "t", whois=whois_record("a.example", "2025-01-01"))
    with filled(tmp_path, [first, shop("b.example", "t"), shop("c.example", "t")]) as workspace:
        rule(workspace, "fake", "a.example")
        rule(workspace, "same", "a.example", "b.example")
        old = shoptrace.shop(workspace, "a.example")
        whois = whois_record("a.example", "2027-06-01")
        add(workspace, [shop("a.example", fake=False, whois=whois, at=AT + 200 * DAY)])
        new = shoptrace.shop(workspace, "a.example")
        assert new.id != old.id
        assert (new.program, new.verdict, new.first_seen[:7]) == ("", "", "2027-07")
        assert shoptrace.programs(workspace)[0].size == 2
        assert history.load_capture(workspace, old.capture_id) == first


def test_a_domain_registered_anew_is_cited_by_its_own_capture(tmp_path):
    def site(name, created, at):
        return shop(name, email="bagking88@163.com", whois=whois_record(name, created), at=at)

    earlier = [site(name, "2025-01-01", AT - 90 * DAY) for name in ("a.example", "b.example")]
    with filled(tmp_path, earlier) as workspace:
        add(workspace, [site("a.example", "2026-12-20", AT)])
        [step] = explain(workspace, "a.example", "b.example").chain
        new = shoptrace.shop(workspace, "a.example")
    assert step.links[0].places[0].capture_id == new.capture_id


def test_official_sites_and_their_values_link_nobody(tmp_path):
    names = ["shop.veloria.example", "a.example", "b.example"]
    captures = [shop(name, analytics="UA-48151623-1") for name in names]
    brands = [Brand("Veloria", official_sites=("veloria.example",))]
    with filled(tmp_path, captures, brands=brands) as workspace:
        assert standing(workspace, names[0])[0] == "official"
        assert programs_of(workspace) == set()


def test_an_official_site_cannot_be_called_fake(tmp_path):
    brands = [Brand("Veloria", official_sites=("veloria.example",))]
    with filled(tmp_path, [shop("eu.veloria.example")], brands=brands) as workspace:
        with pytest.raises(InputError, match=r"official site.*brand list"):
            rule(workspace, "fake", "eu.veloria.example")
        assert shoptrace.shop(workspace, "eu.veloria.example").verdict == ""


def test_identifiers_have_a_first_and_a_last_sighting(tmp_path):
    whois = whois_record("a.example", email="owner77@mailbox.org")
    captures = [
        shop("a.example", email="first@mailbox.org", whois=whois),
        shop("a.example", email="first@mailbox.org", at=AT + DAY),
        shop("a.example", email="second@mailbox.org", at=AT + 2 * DAY),
    ]
    with filled(tmp_path, captures) as workspace:
        found = history.sightings(workspace.db, shoptrace.shop(workspace, "a.example").id)
    assert {
        one.value: (one.first_seen[8:10], one.last_seen[8:10], one.current)
        for one in found
        if "@" in one.value
    } == {
        "first@mailbox.org": ("01", "02", False),
        "second@mailbox.org": ("03", "03", True),
        "owner77@mailbox.org": ("01", "01", True),  # a night without look-ups takes nothing away
    }


def test_the_order_of_captures_does_not_matter(tmp_path):
    rng = random.Random(0)
    names = [f"s{n}.example" for n in range(6)]
    captures = []
    for day in range(40):
        name, other = rng.sample(names, 2)
        at = AT + day * DAY
        live = shop(name, f"t{rng.randrange(3)}", email=f"box{rng.randrange(9)}@mailbox.org", at=at)
        moved = replace(live, redirects=(Hop(f"https://{other}/{rng.choice(['', 'page'])}"),))
        captures.append(rng.choice([live, live, moved, dead(name, at)]))
    results = []
    for attempt in range(4):
        with filled(tmp_path / str(attempt), rng.sample(captures, len(captures))) as workspace:
            results.append([replace(s, id=0, capture_id=0) for s in shoptrace.shops(workspace)])
    assert all(result == results[0] for result in results)


def test_two_shops_that_end_at_an_innocent_site_stay_apart(tmp_path):
    with filled(tmp_path, [shop("x.example"), shop("y.example")]) as workspace:
        ends = [[f"https://{name}.example/"] for name in "xy"]
        add(workspace, [shop("honest.example", fake=False, redirects=e, at=AT + DAY) for e in ends])
        assert standing(workspace, "x.example") == ("shop", "redirect", "honest.example")
        assert programs_of(workspace) == set()


def test_a_listed_site_that_sells_nothing_is_hacked_and_has_not_moved(tmp_path):
    html = b"<title>Parish choir</title>" + b"<p>We meet in the hall on Mondays and sing.</p>" * 20
    url = "https://choir.example/"
    with filled(tmp_path, [Capture(url, AT, pages={PageKind.HOME: Page(url, html)})]) as workspace:
        assert standing(workspace, "choir.example") == ("shop", "live", "")
        add(workspace, [shop("a.example", redirects=[url], at=AT + DAY)])
        assert standing(workspace, "choir.example") == ("doorway", "redirect", "a.example")
        assert programs_of(workspace) == set()


def test_a_doorway_to_a_seized_shop_is_not_itself_seized(tmp_path):
    url = "https://seized.example/"
    pages = {PageKind.HOME: Page(url, NOTICE)}
    with filled(tmp_path, [Capture(url, AT, (Hop("https://door.example/"),), pages)]) as workspace:
        assert standing(workspace, "door.example") == ("doorway", "redirect", "seized.example")


def test_a_shop_that_redirects_to_a_dead_host_is_down_and_has_not_moved(tmp_path):
    with filled(tmp_path, [shop("a.example")]) as workspace:
        hops, told = (Hop("https://a.example/"),), []
        for day in (1, 2):
            add(workspace, [replace(dead("park.example", AT + day * DAY), redirects=hops)])
            told.append([(one.kind, one.shops) for one in shoptrace.changes(workspace)])
        assert told == [[], [("down", ("a.example",))]]


def test_a_doorway_found_legitimate_shows_no_program(tmp_path):
    captures = [
        shop("a.example", "t", redirects=["https://door.example/x"]),
        shop("b.example", "t"),
    ]
    with filled(tmp_path, captures) as workspace:
        rule(workspace, "legitimate", "door.example")
        assert shoptrace.shop(workspace, "door.example").program == ""


def test_a_shop_that_moved_keeps_its_program_when_it_dies(tmp_path):
    with filled(tmp_path, [shop("old.example")]) as workspace:
        add(workspace, [shop("new.example", redirects=["https://old.example/"], at=AT + DAY)])
        add(workspace, [dead("old.example", AT + 2 * DAY)])
        assert standing(workspace, "old.example") == ("shop", "down", "")
        assert programs_of(workspace) == {frozenset({"old.example", "new.example"})}


def test_a_redirect_to_a_law_firms_notice_is_a_seizure_at_first_sight(tmp_path):
    url = "https://gbcinternetenforcement.net/24-1234"
    notice = Capture(url, AT, (Hop("https://a.example/bag"),), {PageKind.HOME: Page(url, NOTICE)})
    with filled(tmp_path, [notice]) as workspace:
        assert standing(workspace, "a.example")[:2] == ("shop", "seized")


def test_a_doorway_is_told_by_where_visitors_ended_and_not_by_the_notes(tmp_path):
    kept = (Arrival(Persona.SEARCHER, "a.example"), Arrival(Persona.DIRECT, "hacked.example"))
    later = {"at": AT + DAY, "notes": ("cloaking: someone is kept at moved.example",)}
    captures = [
        shop("hacked.example", fake=False),
        shop("moved.example", fake=False),
        shop("a.example", redirects=["https://hacked.example/"], at=AT + DAY, cloaking=kept),
        shop("b.example", redirects=["https://moved.example/"], **later),
    ]
    with filled(tmp_path, captures) as workspace:
        assert standing(workspace, "hacked.example")[0] == "doorway"
        assert standing(workspace, "moved.example")[0] == "shop"


def test_brands_are_found_anew_when_the_list_changes(tmp_path):
    captures = [
        shop("vlr-outlet.example"),
        shop("vlr-sale.example", brand="Veloria"),
        shop("rolexreplica.example"),
        shop("onsalemower.com"),
    ]

    def branded():
        return {one.name: one.brands for one in shoptrace.shops(workspace) if one.brands}

    with filled(tmp_path, captures, brands=[Brand("Veloria", ("VLR",))]) as workspace:
        assert branded().keys() == {"vlr-outlet.example", "vlr-sale.example"}
        save_brands(workspace.db, [Brand("Veloria"), Brand("Rolex"), Brand("On")])
        shoptrace.cluster_workspace(workspace)
        assert branded() == {"vlr-sale.example": ("Veloria",), "rolexreplica.example": ("Rolex",)}
