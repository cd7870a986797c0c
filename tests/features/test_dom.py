from bs4 import BeautifulSoup
from simhash import Simhash

from benchmarks.extraction_peer import extract_with_soup
from shoptrace.features.extract import extract
from shoptrace.features.views.dom import (
    SIMHASH_BITS,
    markup_names,
    shingle_hash,
    shingles_of,
    simhash,
)
from shoptrace.pages.parsed import ParsedPage
from tests.grouping.shops import WOOCOMMERCE, capture

PAGE = ParsedPage(capture("honest", WOOCOMMERCE).pages["home"])


def test_the_outline_is_that_of_beautiful_soup():
    elements = BeautifulSoup(PAGE.html, "html.parser").find_all(True)
    tags, names = PAGE.elements.tags, markup_names(PAGE.elements)
    assert tags == [element.name for element in elements]
    classes = {f".{name}" for element in elements for name in element.get("class", ())}
    assert set(names) == classes | {f"#{e['id']}" for e in elements if e.get("id")}


def test_the_simhash_is_that_of_the_library():
    shingles = shingles_of(PAGE.elements.tags)
    assert simhash(shingles) == Simhash(shingles, f=SIMHASH_BITS, hashfunc=shingle_hash).value


def test_beautiful_soups_tree_gives_the_same_features():
    shop = capture("honest", WOOCOMMERCE)
    assert extract(shop).simhash and extract_with_soup(shop) == extract(shop)


def test_a_longer_list_adds_no_shingle_and_a_bare_page_has_no_simhash():
    assert set(shingles_of(["li", "a"] * 5)) == set(shingles_of(["li", "a"] * 50))
    assert simhash(shingles_of(["html", "head", "body"])) is None
