import json
import random
from datetime import timedelta

import pytest

import shoptrace
from shoptrace.analyst import finding
from shoptrace.analyst.dossiers import program_dossier
from shoptrace.features.searchable import pack
from shoptrace.records import SearchKind
from shoptrace.workspace import sql, trait_index
from shoptrace.workspace.pruning import prune
from tests.builders import AT, add, filled, shop
from tests.commands import invoke

PATH = "/wp-content/plugins/quickpay-woocommrece/js/app.js"
SCRIPT = f'<script src="{PATH}"></script>'
SENTENCE = "Welcome to {}, where every parcel leaves within {} hours."
KIT = [f"kit{n}-store.example" for n in range(5)]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    shops = [
        shop(name, body=f"{SCRIPT}<p>{SENTENCE.format(name, 24 + n)}</p>")
        for n, name in enumerate(KIT)
    ]
    words = "<p>Échange gratuit près de chez vous</p><p>全国送料無料でお届けします</p>"
    words += "<p>명품 가방을 무료배송 해드립니다</p>"
    with filled(tmp_path_factory.mktemp("w"), [*shops, shop("b.example", body=words)]) as opened:
        yield opened


def names(findings):
    return [one.name for one in findings.shops]


@pytest.mark.parametrize(
    "text",
    [
        "quickpay",
        "QuickPay-woocom",
        "app.js quickpay",
        "commrece",
        SCRIPT,
        f"<script defer src='https://elsewhere.example{PATH}?ver=2' id=pay>",
        "pay commrece",
        PATH,
        f"https://elsewhere.example{PATH}?ver=3",
        "every parcel leaves",
        "parcel leaves within 48 hours",
        SENTENCE.format("Some Other Shop", 72),
        f"Not this one at all. {SENTENCE.format('Luxo', 12)}",
    ],
)
def test_a_trait_finds_all_who_have_it(workspace, text):
    found = shoptrace.find(workspace, text)
    assert names(found) == KIT
    assert [one.count for one in found.traits] == [5]


@pytest.mark.parametrize("text", ["echange GRATUIT", "près", "送料無料", "가방", "배송"])
def test_accents_case_and_scripts_without_spaces(workspace, text):
    assert names(shoptrace.find(workspace, text)) == ["b.example"]


@pytest.mark.parametrize(
    "text",
    ["quickpay OR gratuit", "quickpay NOT gratuit", "NEAR(quickpay app)", "words:quickpay", "無送"],
)
def test_no_text_is_query_syntax(workspace, text):
    assert not shoptrace.find(workspace, text)


@pytest.mark.parametrize("text", ["104.21.48.1", "Tel: 01 99 00 47 26", "king12@mail.example"])
def test_a_value_does_not_match_another_through_its_masked_digits(tmp_path, text):
    body = "<p>+44 20 7946 0321 9</p><p>Or try king77@mail.example</p>"
    with filled(tmp_path / "w", [shop("a.example", body=body)], cluster=False) as workspace:
        assert not shoptrace.find(workspace, text)


def test_a_word_inside_a_longer_one_comes_after_the_whole_word(tmp_path):
    texts = ["Große Handtäschchen aus Leder"] * 2 + ["Kleine Täschchen aus Stoff"]
    shops = [shop(f"s{n}.example", body=f"<p>{text}</p>") for n, text in enumerate(texts)]
    with filled(tmp_path / "w", shops) as workspace:
        assert [one.count for one in shoptrace.find(workspace, "täschchen").traits] == [1, 2]
        assert names(shoptrace.find(workspace, "leder taschchen")) == ["s0.example", "s1.example"]
        assert shoptrace.watch(workspace, "täschchen").sites == 1


def test_any_mix_of_signs_is_only_text(workspace):
    rng, parts = random.Random(0), [*"\"'*^():{}+-§.\\/@ ́İßﬁ½😀\n", "AND", "app", "parcel", "送"]
    for _ in range(300):
        found = shoptrace.find(workspace, "x" + "".join(rng.choices(parts, k=rng.randint(1, 9))))
        assert found.totals.are_exact


def test_pages_hold_each_result_once_and_add_up_to_the_totals(workspace):
    whole = shoptrace.find(workspace, "example", limit=1000)
    pages = [shoptrace.find(workspace, "example", 2, page) for page in range(1, 5)]
    assert [name for page in pages for name in names(page)] == names(whole)
    assert {page.totals for page in pages} == {whole.totals} and whole.totals.shops == 6
    last = invoke(f"find quickpay --limit 3 --page 2 -w {workspace.path}").out
    assert "Found 5 shops, 1 trait." in last and KIT[3] in last and KIT[2] not in last
    as_json = json.loads(invoke(f"find quickpay --json -w {workspace.path}").out)
    assert as_json["traits"][0]["shops"] == KIT


def test_a_search_that_stops_early_says_so(workspace, monkeypatch):
    monkeypatch.setattr(finding, "MOST_MATCHES", 1)
    assert not shoptrace.find(workspace, "quickpay").totals.are_exact


def test_a_dropped_trait_is_found_until_its_capture_is_pruned(tmp_path):
    old = AT - timedelta(days=400)
    captures = [shop("a.example", body=f"{SCRIPT}<p>Only of yore</p>", at=old), shop("a.example")]
    with filled(tmp_path / "w", [*captures, shop("b.example", body=SCRIPT)]) as workspace:
        assert names(shoptrace.find(workspace, "quickpay")) == ["a.example", "b.example"]
        assert prune(workspace, 100).captures == 1
        assert names(shoptrace.find(workspace, "quickpay")) == ["b.example"]
        assert not sql.column(workspace.db, "SELECT rowid FROM trait_words('yore')")
        assert not trait_index.words_around(workspace.db, "ore", 9)
        assert trait_index.words_around(workspace.db, "commrece", 9) == ["woocommrece"]
        add(workspace, [shop("c.example", body="<p>Only of yore</p>")])
        assert names(shoptrace.find(workspace, "yore")) == ["c.example"]


def test_the_index_agrees_with_sets_over_many_passes(tmp_path, monkeypatch):
    monkeypatch.setattr(trait_index, "_TRAITS_OF_A_PASS", 7)
    rng, expected = random.Random(1), {}
    with shoptrace.Workspace(tmp_path, create=True) as workspace, workspace.db.writing():
        for reading in range(1, 300):  # beyond one byte, and with zero bytes in every ID
            values = rng.sample([f"word{n} ünï" for n in range(20)], 4)
            trait_index.queue_traits(workspace.db, str(reading), pack({SearchKind.PATH: values}))
            for value in values:
                expected.setdefault(value, []).append(reading)
        trait_index.index_traits(workspace.db)
        found = trait_index.traits_with(workspace.db, ["uni"], 100)
        assert {one.value: list(trait_index._unpack(one.readings)) for one in found} == expected


def test_a_watch_reports_each_further_site_once(tmp_path):
    with filled(tmp_path / "w", [shop("a.example", body=SCRIPT)]) as workspace:
        watch = shoptrace.watch(workspace, "quickpay")
        assert (watch.value, watch.sites) == (PATH, 1)
        add(workspace, [shop("b.example", body=SCRIPT), shop("c.example")])
        for _ in range(2):
            shoptrace.cluster_workspace(workspace)
        [change] = [one for one in shoptrace.changes(workspace) if one.kind == "watched"]
        assert change.shops == ("b.example",) and PATH in change.summary
        [listed] = json.loads(invoke(f"watch --json -w {workspace.path}").out)
        assert (listed["sites"], listed["new_sites"]) == (2, 1)
        assert "Nothing is watched" in invoke(f"watch --stop {watch.id} -w {workspace.path}").out
        with pytest.raises(shoptrace.InputError, match="no site has"):
            shoptrace.watch(workspace, "slowpay")


@pytest.mark.parametrize(
    "size",
    [
        lambda db: finding.find(db, "P-1").programs[0].size,
        lambda db: program_dossier(db, "P-1").program.size,
    ],
)
def test_functions_that_take_the_database_follow_the_brand_list(tmp_path, size):
    shops = [shop(f"{name}.example", "kit") for name in "abc"]
    with filled(tmp_path / "w", shops) as workspace:
        assert size(workspace.db) == 3
        (workspace.path / "brands.csv").write_text("brand,official_sites\nLuxo,a.example\n")
        assert size(workspace.db) == 2
