"""The exhibits as one PDF. Chromium prints a volume at a time, and the parts are then joined."""

import re
from bisect import bisect
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager
from itertools import count, pairwise
from pathlib import Path

import pikepdf
from anyio.from_thread import start_blocking_portal
from pikepdf import Dictionary, Name, OutlineItem, Pdf
from playwright.async_api import Browser, async_playwright
from playwright.async_api import Error as PlaywrightError

from shoptrace.basics.errors import ShoptraceError
from shoptrace.crawler.browser.chromium import Chromium
from shoptrace.crawler.browser.locating import is_root
from shoptrace.exports.pdf_pictures import WIDEST, PrintedPicture, prepare_picture
from shoptrace.settings import Settings
from shoptrace.workspace.files import DamagedFileError
from shoptrace.workspace.folder import Workspace

# The browser resolves no name at all, so through this proxy it reaches nothing.
_DEAD_PROXY = "http://nowhere.invalid"
_LONGEST_LOAD = 600_000  # milliseconds
# How Chromium draws glyph 0, the empty box of a character that no font has.
_MISSING_GLYPH = re.compile(rb"<(?:[0-9A-F]{4})*?0000(?:[0-9A-F]{4})*> Tj")
_FOOTER_SIZE, _MARGIN, _BASELINE = 8, 40, 26  # points
_LETTER_WIDTH = 0.6 * _FOOTER_SIZE  # of each of Courier's


class PrintError(ShoptraceError):
    """The browser is missing, or failed."""


class ExhibitPrinter:
    def __init__(self, workspace: Workspace, folder: Path, print_: Callable[[Path], Path]) -> None:
        self.first_pages: dict[int, int] = {}  # of each exhibit, counted from 1
        self.lacking_fonts: set[int] = set()  # the exhibits in which characters are empty boxes
        self._files, self._folder, self._print = workspace.files, folder, print_
        self._volumes: list[Path] = []
        self._pages = 0
        self._names = count()

    def picture(self, name: str, widest: int = WIDEST) -> PrintedPicture | None:
        """A stored file, made ready for the page that is being rendered."""
        try:
            content = self._files.load(name)
        except DamagedFileError:  # the pack reports it
            return None
        return prepare_picture(content, self._folder / f"{next(self._names)}.jpg", widest)

    def add_volume(self, html: Iterable[str], numbers: Sequence[int]) -> None:
        self._volumes.append(self._print_html(html))
        with Pdf.open(self._volumes[-1]) as volume:
            pages = list(volume.pages)
            places = {page.obj.objgen: place for place, page in enumerate(pages)}
            firsts = [places[volume.Root.Dests[f"/shop-{n}"][0].objgen] for n in numbers]
            for place, page in enumerate(pages):
                if _MISSING_GLYPH.search(page.obj.Contents.read_bytes()):
                    self.lacking_fonts.add(numbers[bisect(firsts, place) - 1])
        for number, first in zip(numbers, firsts, strict=True):
            self.first_pages[number] = self._pages + first + 1
        self._pages += len(pages)

    def finish(self, index: Iterable[str], pack_id: str, titles: Mapping[int, str]) -> Path:
        """Put the index in front, and give each page its number and each exhibit a bookmark."""
        path = self._folder / "exhibits.pdf"
        with ExitStack() as stack, Pdf.open(self._print_html(index)) as whole:
            pages = list(whole.pages)
            front = len(pages)
            for volume in self._volumes:
                pages += _copied_pages(stack.enter_context(Pdf.open(volume)), whole)
            courier = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Courier)
            font = whole.make_indirect(courier)
            for page, (left, right) in zip(pages, self._footers(front), strict=True):
                _add_footer(page, font, f"{pack_id}   {left}", right)
            with whole.open_outline() as outline:
                outline.root.append(OutlineItem("Index", _top_of(pages[0])))
                outline.root.extend(
                    OutlineItem(f"Exhibit {n}: {titles[n]}", _top_of(pages[front + first - 1]))
                    for n, first in self.first_pages.items()
                )
            styles = [0, Dictionary(S=Name.r), front, Dictionary(S=Name.D)]
            whole.Root.PageLabels = Dictionary(Nums=styles)
            whole.docinfo = whole.make_indirect(Dictionary(Title=f"Exhibits of {pack_id}"))
            _set_pages(whole, pages)
            whole.save(path, stream_decode_level=pikepdf.StreamDecodeLevel.none)
        return path

    def _footers(self, front: int) -> Iterator[tuple[str, str]]:
        for page in range(1, front + 1):
            yield "Index", f"Index page {page} of {front}"
        bounds = pairwise([*self.first_pages.values(), self._pages + 1])
        for number, (first, end) in zip(self.first_pages, bounds, strict=True):
            for page in range(first, end):
                place = f"Exhibit {number}, page {page - first + 1} of {end - first}"
                yield place, f"Page {page} of {self._pages}"

    def _print_html(self, html: Iterable[str]) -> Path:
        page = self._folder / f"{next(self._names)}.html"
        with page.open("w", encoding="utf-8") as file:
            file.writelines(html)
        printed = self._print(page)
        for used in (page, *self._folder.glob("*.jpg")):
            used.unlink()
        return printed


@contextmanager
def open_printer(workspace: Workspace, folder: Path) -> Iterator[ExhibitPrinter]:
    """It works in `folder`, and in a thread of its own: the caller may be in an event loop."""
    settings = workspace.settings
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(_chromium(settings)) as chromium,
    ):

        def print_(page: Path) -> Path:
            try:
                return portal.call(_print, portal.call(chromium.running), page, settings)
            except (PlaywrightError, ShoptraceError) as error:
                raise PrintError(" ".join(str(error).split())[:400]) from None

        yield ExhibitPrinter(workspace, folder, print_)


@asynccontextmanager
async def _chromium(settings: Settings) -> AsyncIterator[Chromium]:
    # Root's sandboxed browser is another user, who could not read the pages. They run no script.
    capture = settings.capture.model_copy(update={"sandbox": False} if is_root() else {})
    async with async_playwright() as playwright:
        yield Chromium(playwright, capture, _DEAD_PROXY, own_pages=True)


async def _print(browser: Browser, file: Path, settings: Settings) -> Path:
    printed = file.with_suffix(".pdf")
    async with await browser.new_context(java_script_enabled=False, offline=True) as context:
        page = await context.new_page()
        await page.emulate_media(media="print")
        await page.goto(file.absolute().as_uri(), timeout=_LONGEST_LOAD)
        await page.pdf(path=printed, format=settings.export.paper, print_background=True)
    return printed


def _add_footer(page: pikepdf.Page, font: pikepdf.Object, left: str, right: str) -> None:
    """Its words are our own, and need no escaping."""
    page.obj.Resources.Font = Dictionary({**page.obj.Resources.get("/Font", {}), "/Footer": font})
    start = float(page.mediabox[2]) - _MARGIN - _LETTER_WIDTH * len(right)
    texts = "".join(
        f"BT /Footer {_FOOTER_SIZE} Tf {x:.1f} {_BASELINE} Td ({text}) Tj ET\n"
        for x, text in ((_MARGIN, left), (start, right))
    )
    page.contents_add(b"q\n", prepend=True)
    page.contents_add(f"\nQ\n{texts}".encode("ascii"))


def _copied_pages(volume: Pdf, whole: Pdf) -> Iterator[pikepdf.Page]:
    for page in list(volume.pages):
        # This leaves out the anchors, which only served to find each exhibit's first page.
        parts = {key: page.obj[key] for key in ("/Type", "/MediaBox", "/Resources", "/Contents")}
        yield pikepdf.Page(whole.copy_foreign(volume.make_indirect(Dictionary(parts))))


def _set_pages(whole: Pdf, pages: Sequence[pikepdf.Page]) -> None:
    """All at once: `Pdf.pages` takes longer to add a page the more it has."""
    tree = whole.Root.Pages
    tree.Kids, tree.Count = pikepdf.Array(page.obj for page in pages), len(pages)
    for page in pages:
        page.obj.Parent = tree


def _top_of(page: pikepdf.Page) -> pikepdf.Array:
    return pikepdf.Array([page.obj, Name.Fit])
