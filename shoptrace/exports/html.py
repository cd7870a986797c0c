"""A report in one file, with no script and nothing to load. Its size has a limit at any scale."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from shoptrace.analyst.bridges import Bridge, bridges_among
from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.sequences import round_robin
from shoptrace.constraints.mining.evidence import Link, Strength
from shoptrace.exports.rendering import render
from shoptrace.exports.selection import Selection
from shoptrace.exports.thumbnails import thumbnail
from shoptrace.workspace.changes import Change, ChangeKind
from shoptrace.workspace.export_queries import shop_totals
from shoptrace.workspace.files import DamagedFileError
from shoptrace.workspace.history import stored_capture
from shoptrace.workspace.links import links_among
from shoptrace.workspace.programs import Program, get_program
from shoptrace.workspace.runs import Method, latest_run
from shoptrace.workspace.shops import (
    Role,
    ShopFilter,
    ShopOrder,
    StoredShop,
    count_shops,
    select_shops,
)

MOST_PROGRAMS = 200
MOST_ROWS = 5000  # shared fairly among the lists of shops
MOST_PICTURES = 400  # the largest programs get them
_PICTURES_IN_A_SECTION = 8  # unless the report has only one
_ILLUSTRATED_PROGRAMS = MOST_PICTURES // _PICTURES_IN_A_SECTION - 1
_MOST_CHANGES = 15
_MOST_LINKS = 12  # of each strength in a program; ten times as many if it is the only one
_MOST_DOORWAYS = 30


@dataclass(frozen=True)
class ShopSection:
    """A list of hosts, of which the first may be all that is shown."""

    total: int
    shops: list[StoredShop]
    pictures: list[tuple[StoredShop, str]]


@dataclass(frozen=True)
class ProgramReport:
    program: Program  # its figures count only the shops of the report
    whole_size: int
    members: ShopSection
    doorways: ShopSection
    hard: list[Link]
    soft: list[Link]
    bridges: list[Bridge]
    unproved: int  # shops without a hard link


def write(selection: Selection, path: Path) -> None:
    programs = list(selection.programs())
    shown = programs[:MOST_PROGRAMS]
    alone, others = (replace(selection.wanted, in_program=False, suspect=x) for x in (True, False))
    cleared, others = (replace(others, cleared=x) for x in (True, False))
    if selection.choice.is_listed:  # it names every site that was asked for
        cleared, others = replace(cleared, ids=()), replace(others, cleared=None)
    sizes = [
        *(program.size for program in shown),
        *(count_shops(selection.db, x) for x in (alone, others)),
    ]
    rows = fair_share(sizes, MOST_ROWS)
    is_one_case = bool(selection.program or selection.choice.group or selection.choice.is_listed)
    pictures = (
        MOST_PICTURES // (len(shown) + bool(sizes[-2]) or 1)
        if is_one_case
        else _PICTURES_IN_A_SECTION
    )
    changes = list(selection.changes(since=selection.began if is_one_case else ""))
    if is_one_case:
        changes.sort(key=lambda change: change.at, reverse=True)
    page = render(
        "report.html",
        selection=selection,
        is_one_case=is_one_case,
        addresses=lambda names: [*map(selection.address, names)],
        run=latest_run(selection.db, Method.DEFAULT),
        figures=_figures(selection, sum(one.size > 0 for one in programs)),
        changes=changes[:_MOST_CHANGES],
        more_changes=max(0, len(changes) - _MOST_CHANGES),
        change_counts=_counts(changes),
        programs=shown,
        more_programs=len(programs) - len(shown),
        cases=(
            _case(selection, program, rows, pictures if rank < _ILLUSTRATED_PROGRAMS else 0)
            for rank, program in enumerate(shown)
        ),
        most_links=_MOST_LINKS * (10 if is_one_case and not shown[1:] else 1),
        alone=_section(selection, alone, ShopOrder.SCORE_THEN_NAME, rows, pictures),
        others=_section(selection, others, ShopOrder.STATE, rows),
        cleared=count_shops(selection.db, cleared),
    )
    with path.open("w", encoding="utf-8") as file:
        file.writelines(page)
    if len(shown) < len(programs) or rows < max(sizes):
        selection.notes.append("Its longest lists are cut short. CSV and XLSX hold every shop.")


def fair_share(sizes: Sequence[int], budget: int) -> int:
    """The most that each list may show for all together to stay within the budget."""
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > budget:
            return budget // (len(sizes) - done)
        budget -= size
    return max(sizes)


def _figures(selection: Selection, programs: int) -> dict[str, int]:
    totals = shop_totals(selection.db, selection.wanted)
    return {
        "Sites": selection.count(),
        "Programs": programs,
        "Shops in programs": totals.in_programs,
        "Of them live": totals.live_in_programs,
        "Evidence groups": totals.evidence_groups,
        "Lone suspects": totals.lone_suspects,
        "Doorways": totals.doorways,
    }


def _counts(changes: Sequence[Change]) -> dict[ChangeKind, int]:
    counts: Counter[ChangeKind] = Counter()
    for change in changes:
        counts[change.kind] += 1 if change.other_program else len(change.shops)
    return {kind: counts[kind] for kind in ChangeKind if counts[kind]}


def _case(selection: Selection, program: Program, rows: int, pictures: int) -> ProgramReport:
    db, part = selection.db, replace(selection.wanted, program=program.id)
    members, doorways = replace(part, role=Role.SHOP), replace(part, role=Role.DOORWAY)
    links = list(links_among(db, part, (Strength.HARD, Strength.SOFT)))
    hard = [link for link in links if link.strength is Strength.HARD]
    return ProgramReport(
        program,
        whole_size=get_program(db, program.label).size,
        members=_section(selection, members, ShopOrder.EVIDENCE, rows, pictures),
        doorways=_section(selection, doorways, ShopOrder.NAME, _MOST_DOORWAYS),
        hard=hard,
        soft=[link for link in links if link.strength is Strength.SOFT],
        bridges=list(bridges_among(hard).values()),
        unproved=count_shops(db, replace(members, in_group=False)),
    )


def _section(
    selection: Selection, wanted: ShopFilter, order: ShopOrder, rows: int, pictures: int = 0
) -> ShopSection:
    shops = list(select_shops(selection.db, wanted, order, rows))
    gallery = list(islice(_pictures(selection, shops), pictures))
    return ShopSection(count_shops(selection.db, wanted), shops, gallery)


def _pictures(selection: Selection, shops: list[StoredShop]) -> Iterator[tuple[StoredShop, str]]:
    """Take turns among the evidence groups, so that the first few show the whole program."""
    groups: dict[str, list[StoredShop]] = {}
    for shop in shops:
        groups.setdefault(shop.evidence_group, []).append(shop)
    for shop in round_robin(groups.values()):
        if (capture := stored_capture(selection.db, shop.capture_id)) and capture.screenshot:
            try:
                yield shop, thumbnail(selection.workspace.files.load(capture.screenshot))
            except DamagedFileError as error:
                selection.note_damage(f"the screenshot of {shop.name}", error)
            except ShoptraceError as error:
                selection.notes.append(f"The screenshot of {shop.name} is left out: {error}")
