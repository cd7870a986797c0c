"""The marks of a program: rare paths, class names and sentences that its home pages have.

Tokens are hashes, so the words are read from a few captures, and kept in the workspace's cache.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from xxhash import xxh3_64_hexdigest

from shoptrace.basics.drafts import replacing
from shoptrace.basics.errors import ShoptraceError, reading_stored_pages
from shoptrace.basics.progress import track
from shoptrace.basics.text import json_object, to_utf8
from shoptrace.features.version import VERSION
from shoptrace.features.views.reading import capture_views
from shoptrace.features.views.tokens import View, hash_items
from shoptrace.grouping.commonness import Commonness
from shoptrace.grouping.similarity import weigh_tokens
from shoptrace.night.screening.sieve import longest_literal, squeezed
from shoptrace.records import Capture, Shop
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.history import load_capture

_VIEWS = (View.CODE, View.THEME, View.LINKS, View.CATALOGUE, View.MARKUP, View.TEXT)
_OF_A_VIEW = 12  # marks from one capture
_MOST_CAPTURES = 6  # of one program, which may use several kits
_ENOUGH = 9  # marks on a shop
_LEAST_RARITY = 0.05  # up to three legitimate owners have it
_SHORTEST = 8  # bytes
_LONGEST = 60


def marks_of_programs(
    workspace: Workspace,
    samples: Mapping[int, Sequence[Shop]],
    capture_ids: Mapping[str, int],
    table: Commonness,
) -> dict[int, list[str]]:
    """Each mark is the `squeezed` bytes, in hexadecimal."""
    path = workspace.cache / "marks.json"
    cached, marks = json_object(path.read_bytes()) if path.exists() else {}, {}
    current = {}
    for program, shops in track(samples.items(), "Learning the programs' marks", len(samples)):
        captures = [capture_ids[shop.name] for shop in shops]
        key = xxh3_64_hexdigest(b"%d" % VERSION + b"".join(shop.tokens for shop in shops))
        current[key] = marks[program] = cached.get(key) or _marks(workspace, shops, captures, table)
    if current != cached:
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(current))
    return marks


def _marks(
    workspace: Workspace, shops: Sequence[Shop], captures: Sequence[int], table: Commonness
) -> list[str]:
    """Read the most typical shop, then the most typical of those that lack its marks."""
    held = weigh_tokens([shop.tokens for shop in shops], table)
    tokens, position, holders = np.unique(held.tokens, return_inverse=True, return_counts=True)
    weights = np.bincount(position, held.weights) * (holders >= min(2, len(shops)))
    weights[table.rarity(tokens) < _LEAST_RARITY] = 0
    worth = dict(zip(tokens.tolist(), weights.tolist(), strict=True))
    typical = np.bincount(held.shop, weights[position], len(shops))
    marks: dict[int, str] = {}
    for _ in range(_MOST_CAPTURES):
        is_marked = np.isin(held.tokens, np.array(list(marks), np.uint64))
        typical[np.bincount(held.shop, is_marked, len(shops)) >= _ENOUGH] = 0
        if not typical.any():
            break
        typical[chosen := int(typical.argmax())] = 0
        with suppress(ShoptraceError), reading_stored_pages():  # `verify` tells of damaged files
            marks |= _marks_in(load_capture(workspace, captures[chosen]), worth)
    return sorted(set(marks.values()))


def _marks_in(capture: Capture, worth: Mapping[int, float]) -> Iterator[tuple[int, str]]:
    """Only what is in the markup as served: a plain request sees nothing that scripts add."""
    served = [to_utf8(page.raw or page.html, page.charset) for page in capture.pages.values()]
    urls = "\n".join((*capture.resources, *capture.links)).encode(errors="replace")
    letters = squeezed(b"".join(served) or urls)
    views = capture_views(capture)
    for view in filter(views.__contains__, _VIEWS):
        ranked = []
        for token, item in zip(hash_items(view, views[view]).tolist(), views[view], strict=True):
            if worth.get(token):
                mark = squeezed(longest_literal(item).encode(errors="replace"))[-_LONGEST:]
                if len(mark) >= _SHORTEST and mark in letters:
                    ranked.append((worth[token], token, mark.hex()))
        yield from (one[1:] for one in sorted(ranked, reverse=True)[:_OF_A_VIEW])
