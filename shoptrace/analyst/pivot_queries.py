"""Turns what is rare and typical in a program, or rare in a shop, into queries for more of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from shoptrace.analyst.pivot_values import value_queries
from shoptrace.analyst.resemblance import legitimate_for
from shoptrace.analyst.typical_features import SAMPLE, TypicalItem, typical_shop
from shoptrace.basics.errors import InputError
from shoptrace.basics.sequences import round_robin
from shoptrace.basics.text import UNSPACED
from shoptrace.discovery.pivot_syntax import plain_words, quoted, urlscan_term
from shoptrace.discovery.pivots import unavailable_services
from shoptrace.features.views.masking import MARK
from shoptrace.features.views.tokens import Items, View, hash_items
from shoptrace.grouping.commonness import Commonness, bundled
from shoptrace.pages.parsed import ParsedCapture
from shoptrace.pages.platforms import is_core_file
from shoptrace.pages.words import languages
from shoptrace.records import PivotQuery, PivotService
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.inputs import load_legitimate, load_shops
from shoptrace.workspace.pivots import QueryYield, yield_of
from shoptrace.workspace.programs import get_program, is_program_label, sample_of_members
from shoptrace.workspace.shops import Role, Verdict, get_shop

_SENTENCES = {
    View.TEXT: "sentence of the home page",
    View.PRIVACY: "sentence of the privacy policy",
    View.SHIPPING: "sentence of the shipping policy",
}
_POLICIES = {View.PRIVACY, View.SHIPPING}
_LEAST_ORIGINAL = 0.6  # of a policy's sentences; with fewer, it came from a generator
_MOST_SENTENCES = 4
_FEWEST_WORDS = 9
_FEWEST_UNSPACED = 16  # characters, in scripts that put no space between words
_REST_OF_WORD = rf"(?:(?!{UNSPACED.pattern})\S){{0,30}}"
_MASKED = re.compile(f"{_REST_OF_WORD}[{MARK}0]{_REST_OF_WORD}")
_MOST_FILE_QUERIES = 3
# On the shop's own host. Other hosts are values, which linking has judged.
_CODE = re.compile(r"/[\w./@~-]{5,150}\.(?:m?js|css)", re.ASCII)
_PICTURE = re.compile(r"/[\w./@~-]{12,150}\.(?:jpe?g|png|gif|webp|avif|svg)", re.ASCII)


@dataclass(frozen=True, slots=True)
class PlannedQuery:
    query: PivotQuery
    past: QueryYield


@dataclass(frozen=True, slots=True)
class PivotPlan:
    subject: str  # a program's label or a shop's name
    queries: tuple[PlannedQuery, ...]  # the most promising first
    unavailable: dict[PivotService, str]  # the services that cannot be asked, and what each lacks


def plan_pivot(workspace: Workspace, subject: str, table: Commonness | None = None) -> PivotPlan:
    """`table` says what legitimate sites have: by default, the bundled and the workspace's own."""
    db = workspace.db
    with workspace.keeping_files(), db.reading():
        subject, names = _members(db, subject)
        queries = _queries(workspace, names, table)
        planned = [PlannedQuery(query, yield_of(db, query)) for query in queries]
    planned.sort(key=lambda one: -one.past.promise)
    return PivotPlan(subject, tuple(planned), unavailable_services(workspace.settings))


def legitimate_table(db: Database) -> Commonness:
    return bundled().including(load_legitimate(db))


def _members(db: Database, subject: str) -> tuple[str, list[str]]:
    if is_program_label(subject):
        program = get_program(db, subject)
        return program.label, sample_of_members(db, program, SAMPLE)
    shop = get_shop(db, subject)
    if shop.role is Role.DOORWAY:
        instead = f"; pivot on {shop.redirects_to}, where it leads" if shop.redirects_to else ""
        raise InputError(f"{shop.name} is a doorway, and its pages may be a victim's{instead}")
    if shop.role is Role.OFFICIAL or shop.verdict is Verdict.LEGITIMATE:
        raise InputError(f"{shop.name} is official or legitimate, so its values make no query")
    return shop.name, [shop.name]


def _queries(
    workspace: Workspace, names: Sequence[str], table: Commonness | None
) -> list[PivotQuery]:
    if not (shops := load_shops(workspace.db, names)):
        return []
    table = table or bundled().including(legitimate_for(workspace.db, shops))
    capture, views, typical = typical_shop(workspace, shops, table)
    parsed = ParsedCapture(capture)
    if not shops[1:] and get_shop(workspace.db, shops[0].name).planted_url:
        typical = {}  # it may have borrowed its victim's theme and footer
    rare = {view: [one for one in items if one.rarity == 1] for view, items in typical.items()}
    for view in rare.keys() & _POLICIES:
        original = _original_sentences(view, views[view], table)
        rare[view] = [one for one in rare[view] if one.item in original]
    found = chain(
        value_queries(workspace, [shop.name for shop in shops], parsed),
        islice(_file_queries(rare, parsed), _MOST_FILE_QUERIES),
        islice(_sentence_queries(rare, _language(parsed)), _MOST_SENTENCES),
    )
    distinct: dict[str, PivotQuery] = {}
    for query in sorted(found, key=lambda query: -query.share):
        distinct.setdefault(query.text, query)
    return list(distinct.values())


def _original_sentences(view: View, sentences: Items, table: Commonness) -> set[str]:
    """A rare sentence among common ones is mostly a stock sentence with one word changed."""
    is_rare = table.rarity(hash_items(view, sentences)) == 1
    if is_rare.mean() < _LEAST_ORIGINAL:
        return set()
    return {one for at, one in enumerate(sentences) if is_rare[max(0, at - 1) : at + 2].all()}


def _sentence_queries(rare: dict[View, list[TypicalItem]], language: str) -> Iterator[PivotQuery]:
    """The pages take turns, since an operator may copy one and write another anew."""

    def of_page(view: View) -> Iterator[PivotQuery]:
        for one in rare.get(view, ()):
            if text := _phrase(one.item):
                yield PivotQuery(PivotService.ENGINES, text, _SENTENCES[view], one.share, language)

    return round_robin(map(of_page, _SENTENCES))


def _phrase(sentence: str) -> str:
    """The longest stretch without a shop's name or a number, if it is long enough to be rare."""
    stretch = max(_MASKED.split(sentence), key=len)
    is_long = (
        len(plain_words(stretch)) >= _FEWEST_WORDS
        or len(UNSPACED.findall(stretch)) >= _FEWEST_UNSPACED
    )
    return quoted(stretch) if is_long else ""


def _language(parsed: ParsedCapture) -> str:
    code = parsed.home.language[:2].lower() if parsed.home else ""
    return code if code in languages() else ""


def _file_queries(
    rare: dict[View, list[TypicalItem]], parsed: ParsedCapture
) -> Iterator[PivotQuery]:
    """A file that none of our legitimate sites has may still be on thousands of others.

    So a query asks for files of two plug-ins or folders, which few strangers have together. Only a
    plug-in of which those sites have no file at all may stand alone, if it is left over.
    """
    loaded = "\n".join(parsed.resources).lower()

    def files(pattern: re.Pattern[str], *views: View) -> list[TypicalItem]:
        items = (one for view in views for one in rare.get(view, ()))
        own = (one for one in items if pattern.fullmatch(one.item) and not is_core_file(one.item))
        return sorted(
            (one for one in own if one.item in loaded),
            key=lambda one: (-one.share, -one.family_rarity, _is_unpackaged(one), len(one.item)),
        )

    by_family: dict[str, TypicalItem] = {}
    for one in files(_CODE, View.CODE, View.THEME):
        by_family.setdefault(one.family, one)
    code = list(by_family.values())
    groups = [code[at : at + 2] for at in range(0, len(code), 2)]
    pictures = filter(_is_unpackaged, files(_PICTURE, View.CATALOGUE))
    # Generators give every site's icons the same names.
    groups.append([one for one in pictures if "icon" not in one.item][:2])
    for group in filter(None, groups):
        if group[1:] or (group[0].family_rarity == 1 and group[0].family.startswith("plugins/")):
            text = " AND ".join(urlscan_term("filename", one.item) for one in group)
            yield PivotQuery(PivotService.URLSCAN, text, "files", min(one.share for one in group))


def _is_unpackaged(file: TypicalItem) -> bool:
    """Its family is a folder, and not a theme or a plug-in."""
    return file.family.startswith("/")
