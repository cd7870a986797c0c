"""The traits by which a site can be searched for: its paths, sentences and listings' titles."""

import json
from collections.abc import Iterable, Mapping

from isal import isal_zlib

from shoptrace.features.views.masking import Mask
from shoptrace.features.views.sentences import sentences
from shoptrace.features.views.tokens import Items, View
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.records import Listing, PageKind, SearchKind

_MOST_OF_A_KIND = 3_000
_KINDS = {
    **dict.fromkeys((View.CODE, View.THEME, View.LINKS, View.CATALOGUE), SearchKind.PATH),
    **dict.fromkeys((View.TEXT, View.PRIVACY, View.SHIPPING), SearchKind.SENTENCE),
}
_PAGES_WITHOUT_A_VIEW = (
    PageKind.CONTACT,
    PageKind.RETURNS,
    PageKind.CHECKOUT,
    PageKind.LEGAL,
    PageKind.TERMS,
)
_SHORTEST = 3


def pack_traits(
    parsed: ParsedCapture, views: Mapping[View, Items], listings: Iterable[Listing]
) -> bytes:
    """As `Features.traits` holds them. They are spelled as in the views, with their masks."""
    traits: dict[SearchKind, list[str]] = {kind: [] for kind in SearchKind}
    for view, kind in _KINDS.items():
        traits[kind] += [item for item in views.get(view, ()) if search_kind(view, item)]
    mask = Mask(parsed)
    for page in filter(None, map(parsed.pages.get, _PAGES_WITHOUT_A_VIEW)):
        traits[SearchKind.SENTENCE] += sentences(page.text, mask)
    traits[SearchKind.LISTING] = [one.full_title for one in listings]
    return pack(traits)


def search_kind(view: View, item: str) -> SearchKind | None:
    """The kind of trait as which an item of a view is searchable, if it is."""
    is_markup = item.startswith((".", "#")) and view is View.THEME
    return None if is_markup or len(item) < _SHORTEST else _KINDS.get(view)


def with_listings(packed: bytes, listings: Iterable[Listing]) -> bytes:
    """The same traits, with only these listings."""
    titles = {SearchKind.LISTING: (one.full_title for one in listings)}
    return packed and pack(unpack_traits(packed) | titles)


def unpack_traits(packed: bytes) -> dict[SearchKind, list[str]]:
    traits = json.loads(isal_zlib.decompress(packed)) if packed else {}
    return {SearchKind(kind): values for kind, values in traits.items()}


def pack(traits: Mapping[SearchKind, Iterable[str]]) -> bytes:
    kept = {kind: [*dict.fromkeys(values)][:_MOST_OF_A_KIND] for kind, values in traits.items()}
    return isal_zlib.compress(json.dumps(kept, ensure_ascii=False).encode(errors="replace"), 1)
