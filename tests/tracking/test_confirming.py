from dataclasses import replace
from datetime import timedelta

import pytest

import shoptrace
from shoptrace import InputError
from shoptrace.records import Page, PageKind
from shoptrace.tracking.confirming import DoubtfulShop, Reservation
from shoptrace.tracking.deciding import Proposal, decide
from shoptrace.workspace.decisions import DecisionKind
from tests.builders import AT, add, filled, rule, searched, shop, whois_record
from tests.commands import invoke

EMAIL = "bagking88@163.com"
GROUP = {"a.example", "b.example"}
PROGRAM = GROUP | {"c.example"}


@pytest.fixture
def workspace(tmp_path):
    captures = [
        shop("a.example", "kit", email=EMAIL, redirects=["https://door.example/x"]),
        shop("b.example", "kit", email=EMAIL),
        *(shop(name, "kit") for name in ("c.example", "removed.example")),
        shop("cleared.example", email="hello@cleared.example"),
        shop("lone.example"),
    ]
    with filled(tmp_path, captures) as opened:
        rule(opened, "legitimate", "cleared.example")
        rule(opened, "remove", "removed.example")
        yield opened


def confirmed(workspace):
    return {one.name for one in shoptrace.shops(workspace) if one.verdict == "fake"}


@pytest.mark.parametrize(
    ("labels", "shops"), [("P-0001", PROGRAM), ("e-1", GROUP), ("E-0001 P-0001", PROGRAM)]
)
def test_a_label_confirms_its_shops_in_one_step(workspace, labels, shops):
    effect = shoptrace.decide(workspace, "fake", *labels.split())
    assert confirmed(workspace) == shops
    assert len(effect.decisions) == len(shops)
    shoptrace.undo(workspace)
    assert not confirmed(workspace)
    assert shoptrace.shop(workspace, "cleared.example").verdict == "legitimate"


def test_the_command_says_whom_it_spared_and_undoes_one_or_all(workspace):
    def run(line):
        return invoke(f"decide {line} -w {workspace.path}").out

    rule(workspace, "fake", "c.example")
    assert "Left as they were: 1 fake, 1 doorway." in run("fake P-0001")
    assert "Nothing was decided" in run("fake P-0001")
    rule(workspace, "fake", "lone.example")
    run("undo 4 --step")
    assert confirmed(workspace) == {"c.example", "lone.example"}
    run("fake P-0001")
    run("undo 7")
    assert confirmed(workspace) == {"b.example", "c.example", "lone.example"}


def test_shops_that_join_later_are_not_confirmed(workspace):
    shoptrace.decide(workspace, "fake", "P-0001")
    add(workspace, [shop("late.example", "kit", email=EMAIL, at=AT + timedelta(days=1))])
    assert shoptrace.shop(workspace, "late.example").program == "P-0001"
    assert confirmed(workspace) == PROGRAM


def test_a_shops_own_verdict_outranks_its_programs_in_the_same_step(workspace):
    own = Proposal(DecisionKind.LEGITIMATE, ("c.example",))
    decide(workspace, [own, Proposal(DecisionKind.FAKE, ("P-0001",))])
    assert confirmed(workspace) == GROUP


@pytest.mark.parametrize(
    ("kind", "label", "cause"),
    [
        ("fake", "P-0009", "no program P-0009"),
        ("fake", "E-0009", "no shop is in E-0009"),
        ("legitimate", "P-0001", "only `fake` takes a program"),
    ],
)
def test_refusals_decide_nothing(workspace, kind, label, cause):
    with pytest.raises(InputError, match=cause):
        shoptrace.decide(workspace, kind, "lone.example", label)
    assert not shoptrace.shop(workspace, "lone.example").verdict


def sale(host, **fields):
    """Deep discounts, and nothing else against it."""
    capture = shop(host, "kit", **fields)
    home = capture.pages[PageKind.HOME]
    html = home.html.replace(b"1:1 replica bags, AAA quality", b"Closing down")
    html = html.replace(b"Pay by Western Union.", b"")
    return replace(capture, pages={PageKind.HOME: Page(home.url, html, html, 200)})


@pytest.mark.parametrize(
    ("fake", "honest", "reservation"),
    [
        (shop, sale("dealer.example", email=EMAIL), Reservation.ONLY_A_SALE),
        (sale, sale("dealer.example"), Reservation.UNLINKED),
        (
            sale,
            sale("dealer.example", email=EMAIL, whois=whois_record("dealer.example", "2025-06-01")),
            Reservation.OLD_DOMAIN,
        ),
        (sale, shop("dealer.example", "kit", fake=False), Reservation.LOW_SCORE),
    ],
)
def test_a_shop_that_may_be_the_original_is_confirmed_only_by_name(
    tmp_path, fake, honest, reservation
):
    options = {"template": "kit"} if fake is shop else {}
    fakes = [fake(name, email=EMAIL, **options) for name in sorted(PROGRAM)]
    with searched(tmp_path, [*fakes, honest]) as workspace:
        rule(workspace, "same", "a.example", "dealer.example")
        effect = rule(workspace, "fake", "P-0001")
        assert effect.doubtful == (DoubtfulShop("dealer.example", reservation),)
        assert f"dealer.example: {reservation}" in invoke(f"decide fake P-0001 -w {tmp_path}").out
        assert confirmed(workspace) == PROGRAM
        shoptrace.decide(workspace, "fake", "P-0001", "dealer.example")
        assert "dealer.example" in confirmed(workspace)


@pytest.mark.parametrize("are_sisters", [False, True])
def test_a_program_of_dealers_with_sales_is_not_confirmed_unseen(tmp_path, are_sisters):
    def dealer(name):
        facts = {"email": EMAIL, "whois": whois_record(name, "2025-06-01")}
        return sale(name, **(facts if are_sisters else {}))

    with searched(tmp_path, [*map(dealer, sorted(PROGRAM))]) as workspace:
        assert {one.name for one in rule(workspace, "fake", "P-0001").doubtful} == PROGRAM
        assert not confirmed(workspace)
