"""An evidence pack: a ZIP file of tables, exhibits and captures, with a SHA-256 manifest."""

import zipfile
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from shutil import copyfileobj
from typing import TYPE_CHECKING

from shoptrace import __version__
from shoptrace.basics.checksums import CHECKSUMS, format_checksums, sha256
from shoptrace.basics.display import first_few
from shoptrace.basics.drafts import draft_folder
from shoptrace.basics.progress import track
from shoptrace.constraints.mining.evidence import Link, Strength
from shoptrace.exports import rows
from shoptrace.exports.cells import Cell, csv_bytes
from shoptrace.exports.exhibit_values import spans
from shoptrace.exports.exhibits import Exhibit, ExhibitGatherer
from shoptrace.exports.notices.recipients import Tie, hosts_of, registrar_of
from shoptrace.exports.rendering import render
from shoptrace.exports.selection import Selection
from shoptrace.exports.zipping import open_member
from shoptrace.features.identifiers.kinds import label
from shoptrace.workspace import packs
from shoptrace.workspace.attachments import Attachment, attachments_of_cases, note_packed
from shoptrace.workspace.files import DamagedFileError, file_name
from shoptrace.workspace.packs import PDF, attachment_path
from shoptrace.workspace.shops import ShopOrder, StoredShop
from shoptrace.workspace.timestamps import CaptureTimestamp, manifest_name, trusted_roots
from shoptrace.workspace.verifying import PackDescription

if TYPE_CHECKING:
    from shoptrace.exports.pdf import ExhibitPrinter

MOST_COLUMNS = 250  # of values in the matrix: the hard links come first, then the most shared
SHOPS_IN_A_VOLUME = 100


def write(selection: Selection, path: Path) -> packs.Pack:
    """Returns what `record` is to note of it."""
    with zipfile.ZipFile(path, "w") as file, ExitStack() as stack:
        archive, printer = _Archive(file, selection.at), None
        if selection.workspace.settings.export.pdf:
            from shoptrace.exports.pdf import open_printer

            folder = stack.enter_context(draft_folder(path.parent))
            printer = stack.enter_context(open_printer(selection.workspace, folder))
        pack_id = packs.new_pack_id()
        _PackWriter(selection, archive, printer, pack_id).write()
        checksums = format_checksums(archive.checksums)
        archive.add(CHECKSUMS, checksums)
        stamped_at = _stamp(selection, archive, checksums)
    copy = selection.workspace.files.save(checksums, ".txt")
    return packs.Pack(selection.at, "", sha256(path), pack_id, copy, stamped_at)


def record(selection: Selection, pack: packs.Pack, path: Path) -> None:
    """Note it in the workspace: for `verify`, and so that `prune` spares what it rests on."""
    note_packed(selection.db, selection.attachments)
    packs.save_pack(selection.db, replace(pack, file=str(path.resolve())), selection.captures)
    selection.notes.append(
        f"Its ID is {pack.label}. Its SHA-256, to be kept apart from it: {pack.sha256}"
    )


def _stamp(selection: Selection, archive: "_Archive", checksums: bytes) -> str:
    """Returns the time; empty without a timestamp."""
    if not (authority := selection.workspace.settings.timestamps.authority):
        return ""
    from shoptrace.basics.rfc3161 import TimestampError, request_timestamp

    try:
        given = request_timestamp(checksums, authority, trusted_roots(selection.workspace))
    except TimestampError as error:
        selection.problems.append(f"the pack has no timestamp, as {error}")
        return ""
    archive.add(packs.TOKEN, given.token)
    selection.notes.append(f"{given.authority} stamped it at {given.at}.")
    return given.at


class _PackWriter:
    def __init__(
        self,
        selection: Selection,
        archive: "_Archive",
        printer: "ExhibitPrinter | None",
        pack_id: str,
    ) -> None:
        self._selection, self._archive, self._printer = selection, archive, printer
        self._id, self._facts = pack_id, _Facts()
        self._render = partial(render, selection=selection, pack_id=self._id)
        self._shops = list(selection.shops(ShopOrder.EVIDENCE))
        self._addresses = {shop.address for shop in self._shops}
        self._links = list(selection.links(Strength.HARD, Strength.SOFT))
        self._gatherer = ExhibitGatherer(selection, self._shops, self._links)
        self._stamped: defaultdict[CaptureTimestamp, list[str]] = defaultdict(list)

    def write(self) -> None:
        selection, shops = self._selection, self._shops
        exhibits = map(self._gatherer.exhibit, track(shops, "Packing exhibits", len(shops)))
        while volume := list(islice(exhibits, SHOPS_IN_A_VOLUME)):
            self._add_volume(volume)
        cases = attachments_of_cases(selection.db, {shop.program for shop in shops})
        if cases and selection.is_narrower_than_programs:  # they may speak of other shops
            selection.notes.append(
                f"The files of {', '.join(cases)} go only into a pack of the whole program."
            )
            cases = {}
        self._add_attachments(one for files in cases.values() for one in files)
        self._add_tables()
        self._add_description()
        self._add_index(cases)
        if names := list(selection.attachments.values()):
            selection.notes.append(f"Attached files that it holds: {first_few(names, 10)}.")
        if without := len(self._facts.without_product):
            selection.notes.append(
                f"Shops without a product page: {without:,}. Courts ask to see which product "
                "infringes."
            )
            selection.hints.append("`shoptrace run --urls FILE` captures the pages that you name.")

    def _add_volume(self, exhibits: Sequence[Exhibit]) -> None:
        for exhibit in exhibits:
            self._add_captures(exhibit)
            self._add_attachments(exhibit.attachments)
            self._facts.note(exhibit, self._selection.brand, self._addresses)
        page = self._render("exhibits.html", exhibits=exhibits, packed=self._archive.checksums)
        self._archive.add_text(_volume(exhibits[0].number), page)
        html = self._render("exhibits_pdf.html", exhibits=exhibits, printer=self._printer)
        self._print(lambda printer: printer.add_volume(html, [one.number for one in exhibits]))

    def _add_captures(self, exhibit: Exhibit) -> None:
        for capture in exhibit.captures:
            path = f"{capture.folder}/capture.json"
            if capture.timestamp and self._add_timestamp(capture.timestamp):
                self._add_stored(path, manifest_name(self._selection.db, capture.id))
                self._stamped[capture.timestamp].append(capture.folder)
            else:
                description = capture.manifest.model_dump_json(indent=2, exclude_defaults=True)
                self._archive.add_text(path, [description])
            for path, name in capture.files():
                self._add_stored(path, name)

    def _add_timestamp(self, timestamp: CaptureTimestamp) -> bool:
        hashes, token = packs.timestamp_files(timestamp.id)
        if timestamp not in self._stamped:
            self._stamped[timestamp] = []
            self._add_stored(hashes, timestamp.hashes)
            self._add_stored(token, timestamp.token)
        return hashes in self._archive.checksums and token in self._archive.checksums

    def _add_attachments(self, attachments: Iterable[Attachment]) -> None:
        for one in attachments:
            self._add_stored(attachment_path(one), one.file)
            if attachment_path(one) in self._archive.checksums:
                self._selection.attachments[one.id] = one.name

    def _add_stored(self, path: str, name: str) -> None:
        try:
            self._archive.add(
                path, self._selection.workspace.files.load(name), name.partition(".")[0]
            )
        except DamagedFileError as error:
            self._selection.note_damage(path, error)

    def _add_tables(self) -> None:
        selection, shops, archive = self._selection, self._shops, self._archive
        numbers = {shop.address: number for number, shop in enumerate(shops, start=1)}
        archive.add_table("shops.csv", _numbered(rows.shop_rows(selection, shops), numbers))
        archive.add_table("evidence.csv", _numbered(rows.evidence_rows(selection), numbers))
        archive.add_table("matrix.csv", _matrix(shops, self._links[:MOST_COLUMNS]))
        archive.add_table("redirects.csv", self._facts.redirects)
        archive.add_table("abuse-contacts.csv", self._facts.contact_rows())

    def _add_description(self) -> None:
        description = PackDescription(
            id=self._id,
            exported_at=self._selection.at,
            software=f"shoptrace {__version__}",
            stamped_captures={one.id: folders for one, folders in self._stamped.items() if folders},
        )
        self._archive.add_text(packs.DESCRIPTION, [description.model_dump_json(indent=2)])

    def _add_index(self, cases: dict[str, list[Attachment]]) -> None:
        selection, shops = self._selection, self._shops
        titles = dict(enumerate((shop.address for shop in shops), start=1))
        numbers = {address: number for number, address in titles.items()}
        index = partial(
            self._render,
            "pack.html",
            shops=shops,
            listed=lambda names: spans(numbers[selection.address(name)] for name in names),
            spans=spans,
            links=self._links,
            facts=self._facts,
            cases=cases,
            packed=self._archive.checksums,
            volume=_volume,
            most_columns=MOST_COLUMNS,
        )

        def finish(printer: "ExhibitPrinter") -> None:
            self._archive.add_file(PDF, printer.finish(index(printer=printer), self._id, titles))
            if printer.lacking_fonts:
                selection.notes.append(
                    "This machine lacks a font for some characters, which the PDF shows as boxes "
                    f"in exhibits {spans(printer.lacking_fonts):.200}. Install one, such as Noto, "
                    "and export again."
                )

        self._print(finish)
        self._archive.add_text(packs.INDEX, index(printer=None))

    def _print(self, step: Callable[["ExhibitPrinter"], None]) -> None:
        """If the browser fails, the pack is written without its PDF."""
        if self._printer:
            from shoptrace.exports.pdf import PrintError

            try:
                step(self._printer)
            except PrintError as error:
                self._selection.problems.append(f"{PDF} is left out: {error}".rstrip("."))
                self._printer = None


class _Archive:
    def __init__(self, file: zipfile.ZipFile, at: str) -> None:
        self._file = file
        self._time = datetime.fromisoformat(at).timetuple()[:6]
        self.checksums: dict[str, str] = {}

    def add(self, name: str, content: bytes, digest: str = "") -> None:
        with open_member(self._file, self._member(name, len(content))) as target:
            target.write(content)
        self.checksums[name] = digest or file_name(content, "")

    def add_file(self, name: str, path: Path) -> None:
        member = self._member(name, path.stat().st_size)
        with path.open("rb") as source, open_member(self._file, member) as target:
            copyfileobj(source, target)
        self.checksums[name] = sha256(path)

    def add_text(self, name: str, parts: Iterable[str]) -> None:
        self.add(name, "".join(parts).encode())

    def add_table(self, name: str, table: Iterable[Sequence[Cell]]) -> None:
        self.add(name, csv_bytes(table))

    def _member(self, name: str, size: int) -> zipfile.ZipInfo:
        member = zipfile.ZipInfo(name, self._time)
        member.external_attr, member.file_size = 0o644 << 16, size
        if not name.endswith((".jpg", ".png", ".pdf")):
            member.compress_type = zipfile.ZIP_DEFLATED
        return member


@dataclass
class _Facts:
    """What the exhibits show, taken together."""

    redirects: list[Sequence[Cell]] = field(
        default_factory=lambda: [
            ("number", "shop", "captured_at", "step", "url", "cause", "status", "role")
        ]
    )
    contacts: defaultdict[tuple[str, str, str], list[str]] = field(
        default_factory=lambda: defaultdict(list)
    )
    without_product: list[str] = field(default_factory=list)

    def note(self, exhibit: Exhibit, brand: str, accused: Container[str]) -> None:
        name, record = exhibit.shop.address, exhibit.registration
        if exhibit.shop.planted_url:  # a registrar could only suspend the victim
            self.contacts["owner", "the site's owner, who is most likely a victim", ""] += [name]
        ties = [registrar_of(exhibit.shop, record, accused), *hosts_of(exhibit.shop, record)]
        for tie in () if exhibit.shop.planted_url else ties:
            if isinstance(tie, Tie):
                to = tie.recipient
                self.contacts[to.kind, to.name, to.form or to.email] += [name]
            else:
                self.contacts[tie.kind, f"none: {tie.reason}", ""] += [name]
        if not exhibit.shows_product(brand):
            self.without_product.append(name)
        for capture in exhibit.captures:
            self.redirects += [
                (exhibit.number, name, capture.at, step, hop.url, hop.cause, hop.status, role)
                for step, (hop, role) in enumerate(capture.steps, start=1)
            ]

    def contact_groups(self) -> list[tuple[str, str, str, list[str]]]:
        groups = [(*contact, names) for contact, names in self.contacts.items()]
        return sorted(
            groups, key=lambda group: (group[0] != "registrar", group[0], -len(group[3]), group[1])
        )

    def contact_rows(self) -> rows.Rows:
        yield "role", "provider", "abuse_contact", "shop"
        for role, provider, contact, names in self.contact_groups():
            yield from ((role, provider, contact, name) for name in names)


def _volume(number: int) -> str:
    return f"exhibits-{(number - 1) // SHOPS_IN_A_VOLUME + 1}.html"


def _numbered(table: rows.Rows, numbers: dict[str, int]) -> rows.Rows:
    yield "number", *next(table)
    yield from ((numbers[str(row[0])], *row) for row in table)


def _matrix(shops: Sequence[StoredShop], links: Sequence[Link]) -> Iterator[Sequence[Cell]]:
    columns = [f"{label(link.kind)}: {link.value} ({link.strength})" for link in links]
    yield "number", "shop", "evidence_group", *columns
    held = defaultdict(list)
    for column, link in enumerate(links):
        for name in link.shops:
            held[name].append(column)
    for number, shop in enumerate(shops, start=1):
        marks = [""] * len(links)
        for column in held.get(shop.name, ()):
            marks[column] = "x"
        yield number, shop.address, shop.evidence_group, *marks
