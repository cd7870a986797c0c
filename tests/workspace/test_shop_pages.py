"""Stored counts, indexes and caches against plain queries, while the shops keep changing."""

import random
from dataclasses import replace

import pytest

import shoptrace
from shoptrace.analyst import outlines
from shoptrace.analyst.dossiers import program_dossier
from shoptrace.records import State
from shoptrace.tracking.shop_status import OLD_DOMAIN, age_in_days
from shoptrace.workspace import shop_pages, sql, text_search, trait_index
from shoptrace.workspace.review_queue import Queue, count_waiting, waiting_shops
from shoptrace.workspace.shops import (
    RECORDED_VALUES,
    Role,
    ShopFilter,
    ShopOrder,
    Verdict,
    holders_of_value,
    select_shops,
)
from shoptrace.workspace.substrings import index_substrings
from shoptrace.workspace.weak_suspects import weak_suspects
from tests.analyst.town import town

NAMES = [f"shop{n}.example" for n in range(30)]
TITLES = ["", 'Bags "50%"', "Günstige Schuhe", "中古バッグ", "bags_outlet"]
COLUMNS = {
    "role": [Role.SHOP, Role.SHOP, Role.DOORWAY, Role.OFFICIAL],
    "state": [State.LIVE, State.DOWN],
    "verdict": ["", "", "fake", "legitimate"],
    "suspect": [0, 1],
    "resembles": ["", "shop1.example"],
    "program_id": [None, 1, 2],
    "evidence_group": [None, 1, 2],
    "fake_score": [None, 0.25, 0.5, 0.6, 0.75],
    "score_without_sale": [None, 0.1, 0.9],
    "redirects_to": ["", *NAMES[:4]],
    "title": TITLES,
    "registrar": TITLES,
}
FILTERS = {
    "role": list(Role),
    "state": [State.LIVE, State.DOWN],
    "verdict": [Verdict.NONE, Verdict.FAKE],
    "suspect": [True, False],
    "clustered": [True],
    "brand": ["Ugg", "UGG Kids", "Émile"],
    "program": [1, 2],
    "except_ids": [[2, 3, 17]],
}


def changing(path, seed):
    rng = random.Random(seed)
    with shoptrace.Workspace(path, create=True) as workspace, workspace.db.writing():
        db = workspace.db
        sql.execute(db, "INSERT INTO programs (created_at) VALUES (''), ('')")
        ids = [sql.insert(db, "shops", name=name) for name in NAMES]
        for _ in range(12):
            for _ in range(25):
                shop = rng.choice(ids[:4] if rng.random() < 0.3 else ids)
                columns = rng.sample([*COLUMNS], 4)
                sql.update(db, "shops", shop, **{one: rng.choice(COLUMNS[one]) for one in columns})
                change = rng.choice(
                    [
                        "DELETE FROM shop_brands WHERE (shop_id, brand) =",
                        *["INSERT OR IGNORE INTO shop_brands VALUES"] * 2,
                    ]
                )
                sql.execute(db, f"{change} (?, ?)", (shop, rng.choice(FILTERS["brand"])))
            name = rng.choice(NAMES[:6])
            sql.execute(db, "UPDATE shops SET current = FALSE WHERE name = ?", (name,))
            ids.append(sql.insert(db, "shops", name=name))
            if rng.random() < 0.5:
                index_substrings(db)
            yield db, rng


@pytest.mark.parametrize("seed", range(5))
def test_a_page_is_a_slice_of_the_whole_list(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(shop_pages, "MOST_SORTED", 3)
    for db, rng in changing(tmp_path, seed):
        for _ in range(40):
            fields = rng.sample([*FILTERS], rng.randrange(4))
            wanted = ShopFilter(**{one: rng.choice(FILTERS[one]) for one in fields})
            order, offset = rng.choice(list(ShopOrder)), rng.randrange(20)
            unnarrowed = select_shops(db, replace(wanted, program=None), order)
            whole = [
                s for s in unnarrowed if not wanted.program or s.program[-1:] == str(wanted.program)
            ]
            page = shop_pages.page_of_shops(db, wanted, order, 4, offset)
            assert page == (whole[offset : offset + 4], len(whole))


def test_a_program_has_the_reservations_of_its_members(tmp_path):
    for db, rng in changing(tmp_path, 3):
        dates = {"registered_at": "2025-01-01T10:00:00Z", "origin": rng.randrange(3)}
        last_live = rng.choice(["2026-01-02T09:59:59Z", "2026-01-02T10:00:00Z"])
        sql.update(db, "shops", rng.randint(1, 30), last_live=last_live, **dates)
        members = {one.id: one for one in select_shops(db, ShopFilter(program=1))}
        by_index, plain = (
            sorted(
                (*one[:-1], number) for one in weak_suspects(db, wanted, 0.5) for number in one.ids
            )
            for wanted in (ShopFilter(program=1), ShopFilter(ids=members))
        )
        assert by_index == plain
        for is_low, is_old, is_unlinked, *_, number in plain:
            shop = members[number]
            assert is_old == ((age_in_days(shop.registered_at, shop.last_live) or 0) > OLD_DOMAIN)
            assert (is_low, is_unlinked) == ((shop.fake_score or 0) < 0.5, not shop.evidence_group)


def test_the_queues_are_those_of_a_plain_sort(tmp_path):
    for db, rng in changing(tmp_path, 1):
        undecided = select_shops(db, ShopFilter(role=Role.SHOP, verdict=Verdict.NONE))
        scored = [one for one in undecided if one.fake_score is not None]
        by_score = sorted(scored, key=lambda one: (-one.fake_score, one.id))
        queues = {
            Queue.UNSURE: sorted(scored, key=lambda one: (abs(one.fake_score - 0.5), one.id)),
            Queue.SUSPECTS: [one for one in by_score if one.suspect],
            Queue.LEFT_OUT: [one for one in by_score if not one.suspect],
        }
        assert count_waiting(db) == {queue: len(shops) for queue, shops in queues.items()}
        for queue, shops in queues.items():
            skip = rng.randrange(3)
            assert waiting_shops(db, queue, 0.5, None, skip, 3) == shops[skip : skip + 3]


@pytest.mark.parametrize("most", [3, 1000])
def test_a_part_of_a_title_is_found_whether_or_not_it_is_indexed(tmp_path, monkeypatch, most):
    monkeypatch.setattr(text_search, "_MOST_CANDIDATES", most)
    for db, _ in changing(tmp_path, 2):
        shops = list(select_shops(db))
        for part in (
            "p1",
            "op2.ex",
            "bags",
            ' "50%',
            "s_o",
            "ünstige sch",
            "バッグ",
            "中古",
            "nowhere",
        ):
            held = [s.id for s in shops if part in f"{s.name}|{s.title}|{s.registrar}".lower()]
            assert text_search.shops_holding(db, part, 8) == held[:8]


def test_packed_blocks_give_the_holders_that_a_join_gives(tmp_path):
    with town(tmp_path) as workspace:
        db = workspace.db
        traits = trait_index.traits_with(db, ["product"], 500)

        def holders():
            return [one.tolist() for one in trait_index.holders_of_traits(db, traits)]

        joined = holders()
        sql.insert(db, "readings", id=2000, content="of nobody")
        trait_index.index_traits(db)
        assert sql.value(db, "SELECT count(*) FROM reading_blocks") and holders() == joined
        first, second, *_ = sorted(set().union(*joined))
        sql.update(db, "shops", first, current=False)
        assert holders() == [[one for one in ids if one != first] for ids in joined]
        sql.execute(db, "UPDATE captures SET content = 'other' WHERE shop_id = ?", (second,))
        assert holders() == [[one for one in ids if one > second] for ids in joined]


def test_the_holders_of_a_value_are_those_of_a_plain_query(tmp_path):
    tables = ("own_identifiers", RECORDED_VALUES, "links JOIN link_shops ON link_id = links.id")
    each = (f"SELECT shop_id FROM {one} WHERE kind = ?1 AND value = ?2" for one in tables)
    query = f"SELECT id FROM shops WHERE current AND id IN ({' UNION '.join(each)})"
    with town(tmp_path) as workspace:
        db = workspace.db
        sql.execute(db, "UPDATE shops SET planted_url = name, current = id != 4 WHERE id % 3 = 1")
        for key in map(tuple, sql.execute(db, "SELECT kind, value FROM identifiers").fetchall()):
            assert holders_of_value(db, *key) == set(sql.column(db, query, key))


def test_a_cached_outline_follows_decisions_and_survives_damage(tmp_path, monkeypatch):
    with town(tmp_path) as workspace:

        def agreed():
            monkeypatch.setattr(outlines, "LARGE", 10**6)
            plain = program_dossier(workspace.db, "P-1")
            monkeypatch.setattr(outlines, "LARGE", 1)
            assert [program_dossier(workspace.db, "P-1") for _ in range(2)] == [plain, plain]
            return plain

        before = agreed()
        shoptrace.decide(workspace, "remove", "a1.example")
        assert agreed().evidence_groups != before.evidence_groups
        shoptrace.decide(workspace, "ignore", "G-7KQ2WX9ZPL")
        assert len(agreed().links) < len(before.links)
        cached = list((tmp_path / "cache" / "programs").iterdir())
        for path in cached:
            path.write_bytes(path.read_bytes()[:-3])
        assert cached and agreed()
