import random
from itertools import pairwise

import pytest

from shoptrace.analyst import graph_rows as drawing
from shoptrace.analyst.dossiers import program_dossier
from shoptrace.analyst.outlines import Outline
from shoptrace.basics.graphs import shortest_path
from shoptrace.web.graph import lay_out
from shoptrace.workspace.links import hard_links_by_shop
from shoptrace.workspace.shops import ShopFilter
from tests.builders import filled, shop


def test_a_tangled_program_is_drawn_small_whole_and_true(tmp_path):
    rng = random.Random(1)
    captures = [
        shop(
            f"s{n}.example",
            "kit",
            email=f"ring_{n // 20 if n < 40 else n // 2}q@gmail.com" if n < 56 else "",
            phone=f"+44 20 7946 0{n // 20}{rng.randrange(31, 38)}" if n < 40 else "",
        )
        for n in range(64)
    ]
    with filled(tmp_path, captures) as workspace:
        shop_links = hard_links_by_shop(workspace.db, ShopFilter(program=1))
        dossier = program_dossier(workspace.db, "P-0001")
        graph = lay_out(workspace.db, Outline(workspace.db, dossier.program))
    rows = [row for box in graph.boxes for row in box.rows]
    assert len(dossier.evidence_groups) == 10 and len(rows) <= 16
    assert [box.group for box in graph.boxes][-2:] == ["more", ""]
    assert sum(row.count for row in rows) == 64
    assert all(set(row.links) <= set(shop_links.get(row.shop, ())) for row in rows)
    assert {x for row in rows for x in row.links} == {node.link.id for node in graph.values}
    heights = [node.y for node in graph.values]
    assert min(b - a for a, b in pairwise(heights)) >= 40


@pytest.mark.parametrize("seed", range(40))
def test_a_group_is_drawn_in_one_piece_with_every_bridge(seed):
    rng = random.Random(seed)
    values = rng.randint(2, 14)
    bridges = {f"bridge{n}": (rng.randrange(n), n) for n in range(1, values)}
    shop_links = bridges | {
        f"s{n}-{value}": (value,) for value in range(values) for n in range(rng.randint(1, 9))
    }
    links = drawing._spanning([*shop_links], shop_links)
    bundles = drawing._bundles([*shop_links], shop_links, links)
    kept = drawing._bridges(bundles)
    rows = drawing._fit(bundles, kept, len(kept) + rng.randint(1, 4))

    assert sorted(name for names, _ in rows for name in names) == sorted(shop_links)
    assert all({*held} <= {*shop_links[name]} for names, held in rows for name in names)
    edges = [(names[0], link) for names, held in rows for link in held]
    assert len(links) == min(values, 8)
    assert all(shortest_path(edges, links[0], link) for link in links[1:])
    assert all(
        ([name], tuple(x for x in links if x in held)) in rows
        for name, held in bridges.items()
        if {*held} <= {*links}
    )
