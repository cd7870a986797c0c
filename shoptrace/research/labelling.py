"""Giving shops their true program, for datasets and for `evaluate`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from shoptrace.basics.errors import InputError
from shoptrace.research.labels import Labels, label_key, read_labels
from shoptrace.tracking.confirming import is_label, members
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.labels import ShopLabel, load_labels, save_labels
from shoptrace.workspace.programs import list_programs
from shoptrace.workspace.shops import Role, ShopFilter, get_shop, shop_names

LONGEST_LABEL = 200


@dataclass(frozen=True, slots=True)
class ImportedLabels:
    taken: int
    unchecked: int  # rows whose source is still the algorithm
    not_stored: tuple[str, ...]

    def __str__(self) -> str:
        told = f"Labels taken: {self.taken:,}."
        if self.unchecked:
            told += f" Not taken, since their source is still algorithm: {self.unchecked:,}."
        if self.not_stored:
            told += f" Not stored: {len(self.not_stored):,}, such as {self.not_stored[0]}."
        return told


def labels(workspace: Workspace) -> list[ShopLabel]:
    """The labels in force, by shop."""
    return list(load_labels(workspace.db).values())


def label(workspace: Workspace, program: str | None, *subjects: str, author: str = "") -> int:
    """Say to which program shops truly belong: "" is none, and None takes their labels back.

    A subject is a shop, a program or an evidence group. Returns the number of shops.
    """
    db, names = workspace.db, []
    with db.writing():
        for subject in subjects:
            if is_label(subject):
                names += [one.name for one in members(db, subject) if one.role is Role.SHOP]
            else:
                names.append(get_shop(db, subject).name)
        return give_labels(db, dict.fromkeys(names, program), author)


def import_labels(
    workspace: Workspace, path: str | PathLike[str], author: str = ""
) -> ImportedLabels:
    """Take the checked rows of a labels file. They replace the labels that their shops have."""
    given = read_labels(Path(path).expanduser())
    checked = {shop: text for shop, text in given.programs.items() if shop not in given.unchecked}
    if not checked:
        raise InputError(f"{path}: every source is algorithm; set it to analyst in checked rows")
    stored = set(shop_names(workspace.db, ShopFilter(names=checked)))
    if not (taken := {shop: text for shop, text in checked.items() if shop in stored}):
        raise InputError(f"{path}: none of the labelled shops is in the workspace")
    give_labels(workspace.db, taken, author)
    return ImportedLabels(len(taken), len(given.unchecked), tuple(sorted(checked.keys() - taken)))


def give_labels(db: Database, programs: Mapping[str, str | None], author: str) -> int:
    """By the shop's name. A label that is in use, or a program's ID, keeps its spelling."""
    if not programs:
        raise InputError("no shop is named, so nothing was labelled")
    with db.writing():
        used = [one.program for one in load_labels(db).values() if one.shop not in programs]
        spellings = _spellings([*used, *(one.label for one in list_programs(db))])
        by_id = {}
        for shop, typed in programs.items():
            text = typed and " ".join(typed.split())
            if text and len(text) > LONGEST_LABEL:
                raise InputError(f"the label of {shop} has over {LONGEST_LABEL} characters")
            by_id[get_shop(db, shop).id] = text and spellings.setdefault(label_key(text), text)
        save_labels(db, by_id, author)
    return len(by_id)


def stored_labels(db: Database) -> Labels:
    if not (found := load_labels(db)):
        raise InputError(
            "no shop has a label yet",
            hint="name a file of labels, or give some with `shoptrace labels set`",
        )
    return Labels({name: one.program for name, one in found.items()})


def label_rows(found: Sequence[ShopLabel]) -> list[Sequence[str]]:
    rows = ((one.shop, one.program, one.author, one.at, "analyst") for one in found)
    return [("shop", "program", "author", "at", "source"), *rows]


def _spellings(texts: Iterable[str]) -> dict[str, str]:
    return {label_key(text): text for text in dict.fromkeys(texts)}
