"""Finds the visits in an archive, and makes a capture of each site at which one ended."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from urllib.parse import urljoin

from shoptrace.basics.errors import cause_of_error, our_failure
from shoptrace.basics.hosts import is_home, owner_of
from shoptrace.pages.frames import surely_own
from shoptrace.pages.parsed import ParsedPage
from shoptrace.pages.policies import policy_urls
from shoptrace.records import Capture, Hop, HopCause, Page, PageKind, Skipped
from shoptrace.workspace.sources.exchanges import ExchangeRole
from shoptrace.workspace.sources.spool import ArchivedDocument, Spool

MOST_HOPS = 30


@dataclass(frozen=True, slots=True)
class _ArchivedVisit:
    hops: tuple[ArchivedDocument, ...]
    end: ArchivedDocument

    @property
    def start(self) -> ArchivedDocument:
        return self.hops[0] if self.hops else self.end


def find_captures(spool: Spool, where: str) -> Iterator[Capture | Skipped]:
    """One capture a site, and one more for each further doorway that led to it."""
    yield from spool.failures
    by_shop: dict[str, list[_ArchivedVisit]] = defaultdict(list)
    for visit in _visits(spool):
        by_shop[visit.end.shop].append(visit)
    for shop, visits in by_shop.items():
        whole = [
            v for v in visits if v.end.cause != HopCause.HTTP and spool.body(v.end.body) is not None
        ]
        if not whole:
            yield Skipped(f"{where}, {visits[0].start.url[:200]}", _why_lost(visits[0].end))
            continue
        whole.sort(
            key=lambda visit: ((visit.end.brief.status or 200) >= 400, bool(visit.end.cause))
        )
        doors = {v.start.shop: v for v in reversed(whole) if v.start.shop != shop}
        try:
            site = _ArchivedSite(spool, whole)
            yield from map(site.capture, reversed(doors.values()) if doors else [site.first_visit])
        except Exception as error:
            yield Skipped(f"{where}, {shop}", our_failure(cause_of_error(error)))


def _why_lost(end: ArchivedDocument) -> str:
    if end.cause == HopCause.HTTP:
        return f"its redirect to {end.target[:200]!r} reaches no page in the archive"
    return end.brief.problem or "the archive refers to its content, but does not hold it"


def _visits(spool: Spool) -> list[_ArchivedVisit]:
    documents = _with_script_hops(spool.documents)
    visits: list[_ArchivedVisit] = []
    reached: set[int] = set()
    framed: dict[str, bool] = {}  # by site: was it so far only a part of others?
    for document in documents:
        if document.number in reached:
            continue
        chain = [document]
        while len(chain) <= MOST_HOPS and (following := _next(spool, documents, chain)):
            chain.append(following)
        reached.update(step.number for step in chain)
        is_part = _is_part(spool, chain, framed)
        for step in chain:
            framed[step.shop] = is_part and framed.get(step.shop, True)
        if is_part:
            spool.note_load(document.referrer or document.brief.tab or document.shop, document.url)
        else:
            visits.append(_ArchivedVisit(tuple(chain[:-1]), chain[-1]))
    return visits


def _with_script_hops(documents: Sequence[ArchivedDocument]) -> list[ArchivedDocument]:
    """When the window went to another site without a click, the page before it sent it there."""
    marked = list(documents)
    latest: dict[str, ArchivedDocument] = {}
    for document in documents:
        sender = latest.get(document.referrer)
        moved = document.unprompted and document.brief.role is ExchangeRole.PAGE
        if moved and sender and sender.shop != document.shop and not marked[sender.number].cause:
            marked[sender.number] = replace(sender, cause=HopCause.SCRIPT, target=document.url)
        latest[document.shop] = document
    return marked


def _next(
    spool: Spool, documents: Sequence[ArchivedDocument], chain: Sequence[ArchivedDocument]
) -> ArchivedDocument | None:
    """The answer to the last document's target: the next one in the archive, or else an earlier."""
    seen = {step.number for step in chain}
    answers = spool.at_url.get(chain[-1].target, [])
    after = bisect_right(answers, chain[-1].number)
    nearest = (
        *answers[after : after + MOST_HOPS],
        *answers[max(0, after - MOST_HOPS) : after][::-1],
    )
    return next((documents[number] for number in nearest if number not in seen), None)


def _is_part(spool: Spool, chain: Sequence[ArchivedDocument], framed: Mapping[str, bool]) -> bool:
    """Was this a frame or a resource? Only browsers on HTTPS say so outright."""
    first = chain[0]
    if first.brief.role is ExchangeRole.PAGE or any(step.url in spool.listed for step in chain):
        return False
    if spool.mentions(first.url, "part") and (
        first.referrer or not spool.mentions(first.url, "link")
    ):
        return True
    if first.referrer not in framed:
        return False
    return framed[first.referrer] or (
        first.referrer != first.shop and not spool.mentions(first.url, "link")
    )


class _ArchivedSite:
    """The pages of one site, each of the kind that its URL or the home page's links give it."""

    def __init__(self, spool: Spool, visits: Sequence[_ArchivedVisit]) -> None:
        self._spool = spool
        self._ips = tuple(sorted({visit.end.brief.ip for visit in visits} - {""}))
        self._forms = {(v.end.url, v.end.brief.status is None): v.end for v in reversed(visits)}
        self._kinds: dict[PageKind, ArchivedDocument] = {}
        for visit in visits:
            if any(is_home(d.url) for d in (*visit.hops, visit.end) if d.shop == visit.end.shop):
                self._kinds.setdefault(PageKind.HOME, visit.end)
        self._kinds |= _policies(spool, visits, self._kinds.get(PageKind.HOME))
        policies = [d for kind, d in self._kinds.items() if kind is not PageKind.HOME]
        self.first_visit = next((v for v in visits if v.end not in policies), visits[0])

    def capture(self, visit: _ArchivedVisit) -> Capture:
        spool, end, home = self._spool, visit.end, self._kinds.get(PageKind.HOME)
        kinds = dict(self._kinds)
        if not home or home.url != end.url:
            kinds[PageKind.RESULT] = end
        result = kinds.get(PageKind.RESULT)
        broken = sorted(spool.bad_screenshots & {document.url for document in kinds.values()})
        left_out = tuple(Skipped(f"the screenshot of {u}", "it is not an image") for u in broken)
        pages = {kind: self._page(document) for kind, document in kinds.items()}
        return Capture(
            url=end.url,
            captured_at=end.brief.at,
            redirects=tuple(Hop(hop.url, hop.cause, hop.brief.status) for hop in visit.hops),
            pages=pages,
            screenshot=spool.screenshot(home.url) if home else None,
            result_screenshot=spool.screenshot(result.url) if result else None,
            resources=self._resources(visit, pages.values()),
            own_frames_only=True,
            ips=self._ips,
            notes=tuple(part.note for part in left_out),
            left_out=left_out,
        )

    def _resources(self, visit: _ArchivedVisit, pages: Iterable[Page]) -> tuple[str, ...]:
        end = visit.end
        in_tab = self._spool.loaded_by(end.brief.tab) if visit.start.shop == end.shop else []
        if in_tab:
            in_tab = surely_own(in_tab, map(ParsedPage, pages), owner_of(end.url))
        return tuple(sorted({*self._spool.loaded_by(end.shop), *in_tab}))

    def _page(self, document: ArchivedDocument) -> Page:
        """An archive may hold a page twice: as it was served, and as the browser showed it."""
        if document.brief.status is None:
            served, shown = self._forms.get((document.url, False), document), document
        else:
            served, shown = document, self._forms.get((document.url, True), document)
        return replace(self._spool.page(served), rendered=self._spool.page(shown).rendered)


def _policies(
    spool: Spool, visits: Sequence[_ArchivedVisit], home: ArchivedDocument | None
) -> dict[PageKind, ArchivedDocument]:
    """The pages that the crawler would have opened, by the home page's links or their own names."""
    others = {
        step.url: visit.end
        for visit in reversed(visits)
        if visit.start.shop == visit.end.shop and not (home and visit.end.url == home.url)
        if (visit.end.brief.status or 200) < 400
        for step in (*visit.hops, visit.end)
    }
    if not others or len(visits) == 1:
        return {}
    index = "".join(
        f'<a href="{escape(url)}">{escape(end.title)}</a>' for url, end in others.items()
    )
    menus = [Page(urljoin(visits[0].end.url, "/"), index.encode(errors="replace"))]
    found: dict[PageKind, ArchivedDocument] = {}
    for menu in [spool.page(home), *menus] if home else menus:
        for kind, urls in policy_urls(ParsedPage(menu)).items():
            if kind not in found and (kept := [others[url] for url in urls if url in others]):
                found[kind] = kept[0]
    return found
