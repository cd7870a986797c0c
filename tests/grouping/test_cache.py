import logging
from dataclasses import replace
from itertools import combinations
from random import Random

import numpy as np
import pytest

from benchmarks.scale_shops import invent_shops, tokens_of
from shoptrace.constraints.mining.evidence import Evidence, Link, Rulings, Strength
from shoptrace.features.views.tokens import unpack
from shoptrace.grouping import vocabulary
from shoptrace.grouping.cache import Cache
from shoptrace.grouping.commonness import bundled
from shoptrace.grouping.default import group_shops
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weighing import LinkVectors, SoftLink, weigh_shops
from shoptrace.grouping.weighing_cache import weigh_with_cache
from shoptrace.grouping.weights import fitted
from shoptrace.records import Shop
from shoptrace.settings import GroupingSettings

NO_LINKS = LinkVectors.of(())


@pytest.fixture(scope="module")
def pages():
    """Faint copies, whose programs turn on small differences."""
    return [tokens_of(shop) for shop in invent_shops(300, fidelity=0.3)]


@pytest.fixture
def weighed(caplog):
    """How many shops each run has weighed."""
    caplog.set_level(logging.DEBUG, "shoptrace")
    return lambda: [one.args[0] for one in caplog.records if one.levelno == logging.DEBUG]


@pytest.fixture
def cache(tmp_path):
    return Cache.open(tmp_path, bundled(), fitted())


def read(tokens):
    """Stored in another order for each set of shops, which must make no difference."""
    shops = ShopReader.of([Shop(f"s{number}.example", one) for number, one in tokens.items()])
    return replace(shops, places=np.random.default_rng(shops.seeds.sum()).permutation(len(shops)))


def mixed(a, b, random):
    tokens = {token for token in unpack(a + b).tolist() if random.random() < 0.6}
    return np.array(sorted(tokens), np.uint64).tobytes()


def assert_same_overlaps(cached, fresh):
    pairs = np.array(list(combinations(range(len(fresh)), 2)))
    assert np.array_equal(cached.between(pairs), fresh.between(pairs))


@pytest.mark.parametrize("seed", range(3))
def test_nights_from_the_cache_equal_full_runs(pages, cache, weighed, seed):
    random, table = Random(seed), bundled()
    tokens, links = dict(enumerate(pages)), []
    for night in range(8):
        a, b, changed, gone, *linked = random.sample(sorted(tokens), 7)
        tokens[changed] = mixed(tokens[changed], tokens[a], random)
        tokens[1000 + night] = mixed(tokens[a], tokens[b], random)
        names = tuple(f"s{number}.example" for number in linked)
        links = [*links[-2:], Link("address", str(night), names, Strength.SOFT, random.random())]
        if night % 2:
            table = table.plus(np.array(random.sample(unpack(tokens[b]).tolist(), 2), "u8"), 3)
        del tokens[gone]
        shops = read(tokens)
        evidence = Evidence(tuple(shops.names), tuple(links), (), ())
        inputs = shops, evidence, Rulings(frozenset(shops.names)), GroupingSettings()
        full = group_shops(*inputs, table=table)
        assert len(full.programs) > 10
        assert group_shops(*inputs, table=table, cache=cache) == full
    assert weighed()[0] == 300
    assert np.median(weighed()) < 40


def test_the_order_in_which_shops_are_stored_makes_no_difference(pages):
    shops = read(dict(enumerate(pages[40:80])))
    links = LinkVectors.of([SoftLink(np.array([3, 9, 30]), 0.5, 2**40)])
    in_order = replace(shops, places=np.arange(len(shops)))
    assert_same_overlaps(*(weigh_shops(one, bundled(), links=links) for one in (shops, in_order)))


def test_a_newcomer_finds_the_tokens_that_were_one_shops_alone(pages, cache, weighed):
    tokens = dict(enumerate(pages[-40:]))
    weigh_with_cache(cache, read(tokens), bundled(), fitted(), NO_LINKS)
    shops = read(tokens | {"copy": tokens[0]})
    cached = weigh_with_cache(cache, shops, bundled(), fitted(), NO_LINKS)
    assert_same_overlaps(cached, weigh_shops(shops, bundled()))
    assert weighed() == [40, 2]


def test_a_changed_table_or_link_reaches_the_shops_that_it_concerns(pages, cache, weighed):
    shops = read(dict(enumerate(pages[:3] + pages[-30:])))
    weigh_with_cache(cache, shops, bundled(), fitted(), NO_LINKS)
    table = bundled().plus(np.setdiff1d(unpack(pages[0]), unpack(b"".join(pages[-30:]))), 5)
    links = LinkVectors.of([SoftLink(np.array([3, 4]), 0.5, 2**40)])
    cached = weigh_with_cache(cache, shops, table, fitted(), links)
    assert_same_overlaps(cached, weigh_shops(shops, table, links=links))
    assert 3 <= weighed()[1] <= 5


@pytest.mark.parametrize("name", ["shops.npz", "values.npy", "keys.npy", "pairs-of-shops.npz"])
@pytest.mark.parametrize("damage", ["emptied", "cut short", "a byte", "a header", "a folder"])
def test_a_damaged_cache_costs_only_time(pages, tmp_path, cache, caplog, name, damage):
    shops, file = read(dict(enumerate(pages[50:90]))), tmp_path / name
    inputs = shops, Evidence((), (), (), ()), Rulings(frozenset()), GroupingSettings()
    fresh = group_shops(*inputs, cache=cache)
    whole = file.read_bytes()
    if damage == "a folder":
        file.unlink()
        file.mkdir()
    else:
        flipped = whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:]
        damaged = {"emptied": b"", "cut short": whole[:-99], "a byte": flipped}
        file.write_bytes(damaged.get(damage, whole.replace(b"), }", b"), |")))
    assert group_shops(*inputs, cache=cache) == fresh
    assert f"{name}, which cannot be read" in caplog.text


@pytest.mark.parametrize(("old", "new"), [(b"(9000,)", b"(1000,)"), (b"<i8", b">i8")])
def test_an_array_whose_header_gives_another_shape_or_type_is_not_used(tmp_path, cache, old, new):
    cache.save("small", group=[np.arange(9000)])
    checksum = cache.save_large("large", np.arange(9000))
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes().replace(old, new))
    assert cache.load("small") is None
    assert cache.load_large("large", checksum) is None


def test_arrays_are_not_used_under_another_name(tmp_path, cache):
    cache.save("shops", group=[np.arange(3)])
    assert cache.load("shops")["group"][0].tolist() == [0, 1, 2]
    (tmp_path / "shops.npz").rename(tmp_path / "pairs.npz")
    assert cache.load("pairs") is None


def test_some_of_the_shops_use_the_cache_and_leave_it_as_it_is(pages, cache, weighed):
    tokens = dict(enumerate(pages))
    weigh_with_cache(cache, read(tokens), bundled(), fitted(), NO_LINKS)
    some = read({299: tokens[299], "copy": tokens[299]} | dict(enumerate(pages[:20])))
    for_some = replace(cache, is_read_only=True)
    cached = weigh_with_cache(for_some, some, bundled(), fitted(), NO_LINKS)
    assert_same_overlaps(cached, weigh_shops(some, bundled()))
    weigh_with_cache(cache, read(tokens), bundled(), fitted(), NO_LINKS)
    assert weighed() == [300, 2, 0]


def test_other_weights_do_not_use_the_cache(pages, tmp_path, weighed):
    shops, other = read(dict(enumerate(pages[:30]))), replace(fitted(), base_gains={"code": 1})
    for model in (fitted(), fitted(), other):
        weigh_with_cache(Cache.open(tmp_path, bundled(), model), shops, bundled(), model, NO_LINKS)
    assert weighed() == [30, 0, 30]


def test_counting_in_parts_finds_the_same_tokens(pages, monkeypatch):
    shops = ShopReader.unshuffled(pages)
    tokens, holders = np.unique(unpack(b"".join(pages)), return_counts=True)
    monkeypatch.setattr(vocabulary, "_SHOPS_TO_SORT", 110)
    assert np.array_equal(np.sort(vocabulary.shared_tokens(shops)), tokens[holders > 1])
