"""The part of a workspace that an export holds."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from shoptrace.analyst.bridges import Bridge, bridges_among
from shoptrace.basics.clock import now, stamp
from shoptrace.constraints.mining.evidence import Link, Strength
from shoptrace.exports.choosing import Choice, NothingToExportError, Omission
from shoptrace.records import Brand
from shoptrace.workspace import export_queries
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.changes import Change, changes_among, list_changes
from shoptrace.workspace.database import Database
from shoptrace.workspace.files import DamagedFileError
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.links import links_among
from shoptrace.workspace.programs import Program, predecessors
from shoptrace.workspace.runs import latest_run
from shoptrace.workspace.shops import (
    ShopFilter,
    ShopOrder,
    StoredShop,
    count_shops,
    get_shop,
    planted_urls,
    select_shops,
    shop_names,
)

CAUTION = (
    "An evidence group is joined by hard links, which can be cited. A program also holds shops "
    "that only resemble each other: it is a lead, not proof."
)


@dataclass(frozen=True)
class Selection:
    workspace: Workspace
    choice: Choice  # what was asked for
    wanted: ShopFilter  # what it holds
    rule: str = ""  # if it accuses: which shops it holds, in words
    at: str = field(default_factory=lambda: stamp(now()))
    notes: list[str] = field(default_factory=list)  # writers add to them
    problems: list[str] = field(default_factory=list)  # what damage kept out of it
    left_out: tuple[Omission, ...] = ()  # for the user alone: no export names them
    hints: list[str] = field(default_factory=list)  # commands and options that would add to it
    captures: set[int] = field(default_factory=set)  # those on which a pack rests
    attachments: dict[int, str] = field(default_factory=dict)  # the names of those in a pack, by ID

    @property
    def db(self) -> Database:
        return self.workspace.db

    @property
    def program(self) -> Program | None:
        return self.choice.program

    @property
    def brand(self) -> str:
        return self.choice.brand

    @property
    def is_narrower_than_programs(self) -> bool:
        return bool(self.brand or self.choice.group or self.choice.is_listed)

    @cached_property
    def title(self) -> str:
        title = f"Program {program_title(self.program)}" if self.program else "All shops"
        if self.choice.is_listed:
            title = f"Shop {next(self.shops()).address}" if self.count() == 1 else "Chosen shops"
        elif self.choice.group:
            title = f"Evidence group {self.choice.group}"
        return f"{title}: {self.brand}" if self.brand else title

    @property
    def case(self) -> str:
        """The same whenever the same is asked for, whichever shops that gives."""
        choice = self.choice
        narrower = filter(None, (choice.group, choice.asked_list))
        return " ".join([choice.asked_program, self.brand, *narrower])

    def note_damage(self, part: str, error: DamagedFileError) -> None:
        stored = error.path.name.removesuffix(".gz")
        self.problems.append(f"{part} is left out: its stored file {stored} is damaged or missing")

    def count(self) -> int:
        return count_shops(self.db, self.wanted)

    def shops(self, order: ShopOrder = ShopOrder.NAME) -> Iterator[StoredShop]:
        shops = select_shops(self.db, self.wanted, order)
        if not self.rule:
            return shops
        return (replace(s, evidence_group=self.proved_groups.get(s.name, "")) for s in shops)

    def programs(self) -> Iterator[Program]:
        """Those with a shop here, the largest first. Their figures count only what is here."""
        return export_queries.programs_of(self.db, self.wanted)

    def links(self, *strengths: Strength) -> Iterator[Link]:
        return links_among(self.db, self.wanted, strengths)

    def changes(self, since: str = "") -> Iterator[Change]:
        """Those since a time, or else of the last night; the weightiest first."""
        if self.is_narrower_than_programs:
            # A program's changes keep the shops that have left it.
            names = shop_names(self.db, replace(self.choice.wanted, program=None))
            changes = changes_among(self.db, since, set(names))
        else:
            changes = list_changes(self.db, since)
        if self.program:
            labels = {one.label for one in (self.program, *predecessors(self.db, self.program))}
            changes = [one for one in changes if labels & {one.program, one.other_program}]
        return iter(changes)

    def accused(self, min_score: float | None) -> "Selection":
        """Narrow it to the shops that may be called fakes."""
        from shoptrace.exports.accusing import accuse

        ids, bar, spared, hints = accuse(self.workspace, self.shops(), min_score)
        left_out, rule = (*self.left_out, *spared), f"It holds only shops {bar}."
        if not ids:
            cause = f"nothing was written: there is no shop {bar}"
            raise NothingToExportError(cause, left_out, hints)
        return replace(
            self,
            wanted=ShopFilter(ids=ids),
            rule=rule,
            notes=[*self.notes, rule],
            left_out=left_out,
            hints=[*self.hints, *hints],
        )

    @cached_property
    def proved_groups(self) -> dict[str, str]:
        """The evidence groups that hold without the shops left out. Parts get `.1`, `.2`..."""
        from shoptrace.basics.graphs import components

        stored = {
            shop.name: shop.evidence_group
            for shop in select_shops(self.db, replace(self.wanted, in_group=True))
        }
        groups = components(link.shops for link in self.links(Strength.HARD))
        parts = Counter(stored[group[0]] for group in groups)
        numbers: dict[str, int] = defaultdict(int)
        labels: dict[str, str] = {}
        for group in groups:
            label = stored[group[0]]
            numbers[label] += 1
            labels |= dict.fromkeys(
                group, f"{label}.{numbers[label]}" if parts[label] > 1 else label
            )
        return labels

    @cached_property
    def bridges(self) -> dict[str | Link, Bridge]:
        """The shops and values on which the evidence groups rest, among the shops that are here."""
        return bridges_among(list(self.links(Strength.HARD)))

    def group_of(self, bridge: str | Link) -> str:
        name = bridge if isinstance(bridge, str) else bridge.shops[0]
        return self.proved_groups[name] if self.rule else get_shop(self.db, name).evidence_group

    def address(self, name: str) -> str:
        """The `StoredShop.address` of the shop with this name."""
        return self._planted.get(name, name)

    @cached_property
    def _planted(self) -> dict[str, str]:
        return planted_urls(self.db)

    @cached_property
    def watched_brands(self) -> list[Brand]:
        return load_brands(self.db)

    @cached_property
    def began(self) -> str:
        return export_queries.first_night(self.db)

    def lasting_uuid(self, *names: str) -> str:
        """The same in every export of this workspace, and in no other workspace."""
        return str(uuid.uuid5(self._namespace, "\n".join(names)))

    @cached_property
    def _namespace(self) -> uuid.UUID:
        first = export_queries.first_manifest(self.db)
        return uuid.uuid5(uuid.NAMESPACE_OID, f"shoptrace {self.began} {first}")


def select(workspace: Workspace, choice: Choice) -> Selection:
    db = workspace.db
    selection = Selection(workspace, choice, choice.wanted, left_out=choice.left_out)
    if not selection.count():
        if count_shops(db):
            cause = f"there are no shops to export ({selection.title})"
            raise NothingToExportError(cause, choice.left_out)
        hint = "First `shoptrace run` or `shoptrace import`."
        raise NothingToExportError("no shops are stored", hints=[hint])
    if not latest_run(db):
        selection.notes.append("Nothing has been clustered yet, so there are no programs.")
        selection.hints.append("`shoptrace cluster` finds programs.")
    return selection


def program_title(program: Program) -> str:
    return f"{program.label} ({program.name})" if program.name else program.label
