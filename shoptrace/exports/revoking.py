"""Takes back what an earlier STIX or MISP export accused, once the shop may not be accused.

A revoked ID is never used again (STIX 2.1, section 3.2), so a shop that is confirmed anew gets the
next edition of its ID.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from shoptrace.basics.display import first_few
from shoptrace.exports.accusing import excuses
from shoptrace.exports.choosing import Choice, NothingToExportError, tally
from shoptrace.exports.selection import Selection, select
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.indicators import (
    Indicator,
    exported_indicators,
    next_editions,
    save_indicators,
)
from shoptrace.workspace.programs import predecessors
from shoptrace.workspace.shops import ShopFilter, StoredShop, select_shops

WITHDRAWN = "Withdrawn by its author."


class Revocations:
    """Only the recipients of a selection are told of its shops: nobody else learns their names."""

    def __init__(self, selection: Selection, format: str, min_score: float | None) -> None:
        self._selection, self._format, self._min_score = selection, format, min_score
        earlier = exported_indicators(selection.db, format, _heard_of(selection, format))
        cleared = _cleared(selection, earlier)
        self._heard = {one[:2] for one in earlier}
        self._mentions: dict[tuple[str, int], set[str]] = defaultdict(set)
        revoked = {}
        for one in earlier:
            self._mentions[one[:2]].update(one.mentions)
            if one.revoked_at or one[:2] in cleared:
                revoked[one[:2]] = one._replace(revoked_at=one.revoked_at or selection.at)
        self.revoked = [one._replace(mentions=self._named_by(one)) for one in revoked.values()]
        self._editions = next_editions(selection.db, format)
        self._editions |= {address: edition + 1 for address, edition in cleared}
        self._accused: dict[str, list[Indicator]] = defaultdict(list)

    def accuse(self, shop: StoredShop, address: str) -> Indicator:
        min_score = None if shop.verdict else self._min_score
        one = Indicator(address, self._editions.get(address, 0), shop.name, min_score, [])
        self._accused[shop.name].append(one)
        return one

    def mention(self, key: str, shops: Iterable[str]) -> None:
        """Note another object that names some of the accused shops."""
        for shop in shops:
            for one in self._accused[shop]:
                self._mentions[one[:2]].add(key)

    def save(self) -> None:
        accused = (
            one._replace(mentions=self._named_by(one))
            for some in self._accused.values()
            for one in some
        )
        selection = self._selection
        save_indicators(selection.db, self._format, selection.case, accused, self.revoked)

    def left_standing(self) -> list[str]:
        """The addresses that only the export of another selection can revoke."""
        others = exported_indicators(self._selection.db, self._format, None)
        others = [one for one in others if one[:2] not in self._heard]
        return sorted({address for address, _ in _cleared(self._selection, others)})

    def _named_by(self, one: Indicator) -> list[str]:
        return sorted(self._mentions[one[:2]])


def select_with_revocations(
    workspace: Workspace, choice: Choice, format: str, min_score: float | None
) -> tuple[Selection, Revocations]:
    """An export that accuses nobody is written too, if it revokes someone."""
    nobody = Selection(workspace, choice, ShopFilter(ids=[]), "It accuses no shop.")
    revocations = Revocations(nobody, format, min_score)
    try:
        selection = replace(select(workspace, choice), at=nobody.at).accused(min_score)
    except NothingToExportError as error:
        if not revocations.revoked:
            raise
        selection = replace(nobody, notes=[nobody.rule], left_out=error.left_out)
    selection.notes.extend(tally(selection.left_out))
    if revoked := sorted({one.address for one in revocations.revoked}):
        selection.notes.append(f"It revokes earlier accusations of {first_few(revoked, 5)}.")
    if standing := revocations.left_standing():
        selection.notes.append(
            f"Other exports still accuse {first_few(standing, 5)}. To revoke that, repeat them "
            "with the same program, brand or list of shops."
        )
    return selection, revocations


def with_edition(key: str, one: Indicator) -> str:
    return f"{key} {one.edition}" if one.edition else key


def _heard_of(selection: Selection, format: str) -> list[str] | None:
    """MISP has an event for each selection. STIX's IDs are the same in all of them."""
    if format == "misp":
        return [selection.case]
    if program := selection.program:
        merged = (program, *predecessors(selection.db, program))
        rest = selection.case.removeprefix(selection.choice.asked_program)
        return [selection.case, *(one.label + rest for one in merged)]
    return [selection.case] if selection.case.strip() else None


def _cleared(selection: Selection, exported: list[Indicator]) -> set[tuple[str, int]]:
    """Each is judged as its export judged it, so leaving out `min_score` takes nothing back."""
    cleared, standing = set(), [one for one in exported if not one.revoked_at]
    for min_score in {one.min_score for one in standing}:
        alike = [one for one in standing if one.min_score == min_score]
        shops = select_shops(selection.db, ShopFilter(names={one.shop for one in alike}))
        accused = {
            address
            for shop, excuse in excuses(selection.workspace, shops, min_score)
            if not excuse
            for address in shop.addresses
        }
        cleared |= {one[:2] for one in alike if one.address not in accused}
    return cleared
