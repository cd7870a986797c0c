import pytest

from shoptrace.pages.parsed import ParsedPage
from shoptrace.records import Page

HTML = b"""<!doctype html><!-- note --><A HREF="/a" class="x  y">a</A><a href>b</a><a>c</a>
<link href="/s.css"><svg><a href="/d" class="y z"/></svg><template><a href="/e"></a></template>"""
PAGE = ParsedPage(Page("https://shop.example/", HTML))


@pytest.mark.parametrize("tag", ["", "a", "link", "img"])
@pytest.mark.parametrize("attribute", ["href", "class", "src"])
def test_values_are_those_that_a_selector_finds(tag, attribute):
    expected = [node.attrs[attribute] or "" for node in PAGE.tree.css(f"{tag}[{attribute}]")]
    assert PAGE.elements.values(attribute, tag) == expected


def test_tags_and_attributes_are_known_by_name():
    assert PAGE.elements.has_any("img", "svg") and PAGE.elements.has_any("class")
    assert not PAGE.elements.has_any("img", "src")
    assert PAGE.elements.classes() == {"x", "y", "z"}
