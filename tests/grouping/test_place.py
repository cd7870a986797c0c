import pytest

from shoptrace.grouping import place as placing
from shoptrace.grouping.place import place
from shoptrace.grouping.reader import ShopReader
from shoptrace.settings import GroupingSettings
from tests.grouping.shops import WOOCOMMERCE, faint_kit, kit, names, shops_of

SIZES = {"copies": 20, "alike": 4, "faint": 1}


def template_of(name):
    return faint_kit() if name == "faint" else kit(name, SIZES[name])


@pytest.fixture(scope="module")
def known():
    programs = {name: shops_of(name, 6, template_of(name)) for name in SIZES}
    lone = shops_of("lone", 1, kit("lone", 4)) + shops_of("honest", 3, WOOCOMMERCE)
    shops = [shop for members in programs.values() for shop in members] + lone
    return shops, {name: names(members) for name, members in programs.items()}


@pytest.fixture(params=[True, False], ids=["common linkage", "mean similarity"])
def placed(request, known, monkeypatch):
    if not request.param:
        monkeypatch.setattr(placing, "common_linkage", None)
    settings = GroupingSettings(common_linkage=request.param)
    return lambda template: place(
        shops_of("new", 1, template)[0], ShopReader.of(known[0]), list(known[1].values()), settings
    )


@pytest.mark.parametrize("name", SIZES)
def test_a_new_shop_finds_its_program(placed, known, name):
    placement = placed(template_of(name))
    assert placement.shops == known[1][name]
    assert placement.score > placement.threshold
    assert placement.nearest[0][0] in placement.shops


def test_a_new_shop_finds_a_lone_one(placed):
    assert placed(kit("lone", 4)).shops == ("lone-a.example",)


@pytest.mark.parametrize("template", [kit("unseen"), WOOCOMMERCE], ids=["unseen", "stock"])
def test_an_unrelated_shop_fits_nowhere(placed, template):
    placement = placed(template)
    assert placement.shops == ()
    assert placement.score <= placement.threshold


def test_a_shop_is_not_matched_with_itself():
    shops = shops_of("only", 1, kit(1))
    placement = place(shops[0], ShopReader.of(shops), [], GroupingSettings())
    assert (placement.shops, placement.nearest) == ((), ())
