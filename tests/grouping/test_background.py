"""The same software is not the same operator."""

from string import ascii_lowercase

import pytest

from shoptrace.grouping.background import choose_background
from shoptrace.grouping.commonness import bundled
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weights import fitted
from shoptrace.settings import GroupingSettings
from tests.grouping.shops import capture, group, kit, names, prose, shop, shops_of

GENERATOR = '<head><meta name="generator" content="Qwertycart 3.1">'


def installed(template, declaration=GENERATOR):
    return template.replace("<head>", declaration)


def default_theme(size):
    """Much code, navigation and markup, and a few sentences."""
    before, _, rest = kit("qwertycart", size).partition("{products}<p>")
    sentences, _, after = rest.partition("</p>")
    return f"{before}{{products}}<p>{'.'.join(sentences.split('.')[:3])}</p>{after}"


def background_of(shops, honest=()):
    return choose_background(
        ShopReader.of(shops), bundled(), fitted(), GroupingSettings(), set(names(honest))
    )


def on_one_software(prefix, count, extra=""):
    """Each has the default theme, and a text of its own."""
    theme = installed(default_theme(10)).replace("<body>", f"<body>{extra}OWN")
    labels = (f"{prefix}-{letter}" for letter in ascii_lowercase[:count])
    return [shop(capture(one, theme.replace("OWN", prose(f"on {one}", 15)))) for one in labels]


@pytest.mark.parametrize("count", [2, 4, 20])
@pytest.mark.parametrize("size", [10, 60])
def test_default_installations_of_unknown_software_stay_apart(count, size):
    assert len(group(shops_of("copy", count, default_theme(size))).programs) == 1
    shops = shops_of("honest", count, installed(default_theme(size)))
    assert group(shops, legitimate=background_of(shops)).programs == ()


def test_copies_on_unknown_software_are_told_by_their_content():
    copies = shops_of("copy", 2, installed(kit(1, 30)), policies=1)
    assert group(copies).programs == (names(copies),)


def test_what_unrelated_sites_on_a_software_share_is_stock_but_a_program_counts_once():
    strangers = shops_of("honest", 8, installed(kit("wordy", 25)))
    copies = shops_of("copy", 24, installed(kit(1, 30)), policies=1)
    shops = strangers + copies
    assert group(shops).programs == (names(copies), names(strangers))
    background = background_of(shops)
    assert len(background) == 9
    assert background == background_of(shops[::-1])
    assert group(shops, legitimate=background).programs == (names(copies),)


def test_cleared_sites_make_a_software_known():
    copies = shops_of("copy", 2, installed(default_theme(10)))
    cleared = [shops_of(f"honest{n}", 1, installed(kit(n)))[0] for n in range(8)]
    assert group(copies, legitimate=cleared).programs == (names(copies),)


def test_sites_that_look_honest_teach_the_stock_and_a_campaign_keeps_its_plugin():
    plugin = "".join(f'<script src="/{name}/pay.js"></script>' for name in "abcdefghijkl")
    honest, campaign = on_one_software("honest", 20), on_one_software("fake", 24, plugin)
    shops = honest + campaign
    assert group(shops, legitimate=background_of(shops)).programs == ()
    assert group(shops, legitimate=background_of(shops, honest)).programs == (names(campaign),)


@pytest.mark.parametrize("strangers", [0, 20])
def test_copies_that_pass_for_honest_do_not_make_their_kit_stock(strangers):
    copies = shops_of("copy", 24, installed(kit(1, 30)), policies=1)
    shops = on_one_software("honest", strangers) + copies
    assert group(shops, legitimate=background_of(shops, shops)).programs == (names(copies),)
