"""How a program's shops and links hang together. That of a large one is kept in the cache."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from typing import Any

from shoptrace.analyst.bridges import Bridge, LinksByShop, find_bridges
from shoptrace.analyst.graph_rows import rows_by_group
from shoptrace.basics.display import plain
from shoptrace.basics.drafts import replacing
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import workspace_of
from shoptrace.workspace.links import hard_links_by_shop, link_ids_of_program, links_by_id
from shoptrace.workspace.programs import (
    Program,
    edition_of,
    list_programs,
    members_by_group,
    members_by_joining,
)
from shoptrace.workspace.shops import ShopFilter, group_label

LARGE = 5_000  # shops
_FORMAT = 1  # raise it when a part changes its form or its meaning
_PARTS = ("sizes", "link_ids", "hard_links", "bridges", "rows", "joinings", "representatives")


@dataclass(frozen=True, slots=True)
class GraphRow:
    shop: str  # the first of them by name
    ids: list[int]
    links: tuple[int, ...]


class Outline:
    """Use it within one `db.reading()`."""

    def __init__(self, db: Database, program: Program) -> None:
        self._db, self.program = db, program

    def sizes(self) -> dict[str, int]:
        """Of the evidence groups, the largest first, with "" for the shops in none."""
        return dict(self._part("sizes"))

    def link_ids(self) -> list[int]:
        """Of every strength: hard ones first, then by size."""
        return list(self._part("link_ids"))

    def hard_links(self) -> list[int]:
        """The largest first."""
        return list(self._part("hard_links"))

    def bridges(self) -> tuple[Bridge, ...]:
        return tuple(Bridge(**one) for one in self._part("bridges"))

    def rows(self) -> dict[str, list[GraphRow]]:
        """As `rows_by_group`."""
        return {
            group: [GraphRow(shop, ids, tuple(links)) for shop, ids, links in rows]
            for group, rows in self._part("rows").items()
        }

    def joined_since(self, time: str) -> list[int]:
        """The IDs of those shops, the latest first."""
        return list(chain(*(ids for at, ids in self._joinings.items() if at >= time)))

    def representatives(self, groups: set[str]) -> LinksByShop:
        """Of the shops of these groups that have the very same hard links, the first by name."""
        stored = self._part("representatives")
        return {shop: tuple(x) for one in groups for shop, x in stored.get(one, {}).items()}

    def _part(self, name: str) -> Any:
        workspace, work_out = workspace_of(self._db), getattr(self, f"_work_out_{name}")
        if workspace is None or self.program.size < LARGE:
            return work_out()
        path = workspace.cache / "programs" / f"{self.program.label}-{name}.json"
        edition = f"{_FORMAT} {edition_of(self._db, self.program)}"
        with suppress(OSError, ValueError, LookupError, TypeError):
            return json.loads(path.read_bytes())[edition]
        part = work_out()
        with suppress(OSError):  # a full disk only makes the next look slow too
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_text(json.dumps({edition: part}))
        return part

    @cached_property
    def _joinings(self) -> dict[str, list[int]]:
        return dict(self._part("joinings"))

    @cached_property
    def _members(self) -> dict[str, dict[str, int]]:
        return {group_label(n): ids for n, ids in members_by_group(self._db, self.program).items()}

    @cached_property
    def _shop_links(self) -> LinksByShop:
        return hard_links_by_shop(self._db, ShopFilter(program=self.program.id))

    def _work_out_sizes(self) -> object:
        return sorted(
            ((group, len(ids)) for group, ids in self._members.items()), key=lambda one: -one[1]
        )

    def _work_out_link_ids(self) -> object:
        return link_ids_of_program(self._db, self.program.id)

    def _work_out_hard_links(self) -> object:
        return [x.id for x in links_by_id(self._db, set().union(*set(self._shop_links.values())))]

    def _work_out_bridges(self) -> object:
        return list(map(plain, find_bridges(self._db, self._shop_links)))

    def _work_out_rows(self) -> object:
        ids = {name: n for shops in self._members.values() for name, n in shops.items()}
        names = {group: list(shops) for group, shops in self._members.items()}
        return {
            group: [(shops[0], [ids[name] for name in shops], links) for shops, links in rows]
            for group, rows in rows_by_group(names, self._shop_links).items()
        }

    def _work_out_joinings(self) -> object:
        return members_by_joining(self._db, self.program)

    def _work_out_representatives(self) -> object:
        return {
            group: {
                shop: links
                for links, shop in {self._shop_links.get(s, ()): s for s in reversed(shops)}.items()
            }
            for group, shops in self._members.items()
        }


def prepare_outlines(db: Database) -> None:
    """So that nobody has to wait for the first look at a large program."""
    with db.reading():
        for program in takewhile(lambda one: one.size >= LARGE, list_programs(db)):
            outline = Outline(db, program)
            for name in _PARTS:
                outline._part(name)
