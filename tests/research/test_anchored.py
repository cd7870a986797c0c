from random import Random

import pytest

from shoptrace.research import redaction
from shoptrace.research.anchored import AnchoredPattern

PATTERNS = [one for one in vars(redaction).values() if isinstance(one, AnchoredPattern)]
PIECES = """@ [at] (AT) {@} [@] (@) {At} shop.com é 😀 \ud800 ( data-cfemail=" email-protection#
    4a2b3c tel: phone= mobile_number: fax= whatsapp: +49.30 5550199 maps.app.goo.gl/ goo.gl/maps/
    g.page/ 0x1f:0x12345678ab google.de/maps? cid=123456789 ;""".split()  # noqa: SIM905


@pytest.mark.parametrize("anchored", PATTERNS)
def test_it_finds_what_a_search_of_the_whole_text_finds(anchored):
    text = "".join(Random(0).choices(PIECES, k=20_000))
    expected = [match.span() for match in anchored.pattern.finditer(text)]
    assert expected
    assert [match.span() for match in anchored.finditer(text)] == expected
