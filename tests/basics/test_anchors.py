import random
import re

from shoptrace.basics.anchors import Alternatives, Anchors

PIECES = [
    "a",
    "ab",
    "bä",
    "c?",
    "(?:ab|c)",
    "(?:a|)",
    "[ab]",
    r"\b",
    "b{2}",
    "(?i:A)",
    "(?!ab)",
    " ",
]


def text(chance):
    return "".join(chance.choices("abcäA ", k=chance.randrange(12)))


def test_anchors_are_found_at_every_offset_even_if_they_overlap():
    chance = random.Random(1)
    for _ in range(50):
        anchors, data = {text(chance)[:3] for _ in range(4)} - {""}, (text(chance) * 5).encode()
        places = range(len(data))
        plain = {one: [at for at in places if data.startswith(one.encode(), at)] for one in anchors}
        assert Anchors(anchors).find(data) == {one: at for one, at in plain.items() if at}


def test_alternatives_match_as_their_joined_pattern_does():
    chance = random.Random(2)
    for _ in range(150):
        patterns = ["".join(chance.choices(PIECES, k=chance.randint(1, 4))) for _ in range(3)]
        fast, plain = Alternatives(patterns), re.compile("|".join(patterns))
        for one in (text(chance) for _ in range(20)):
            found, expected = fast.search(one), plain.search(one)
            assert (found and found.span()) == (expected and expected.span()), (patterns, one)


def test_without_patterns_nothing_is_found():
    assert Anchors([]).find(b"a") == {}
    assert Alternatives([]).search("a") is None
