"""Looks up each site that a night reaches, changed or not, while the visits go on."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from shoptrace.basics.errors import NotStoredError
from shoptrace.basics.hosts import shop_name
from shoptrace.crawler.lookups import LookupService, LookupTally
from shoptrace.features.extract import add_lookups
from shoptrace.night.batch import Result
from shoptrace.records import Capture, Features, Lookups, State, Visit
from shoptrace.workspace import captures, history, watches
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.observations import GONE
from shoptrace.workspace.shops import Origin, StoredShop, get_shop

_AT_ONCE = 16
_HIDDEN = (State.BLOCKED, State.EMPTY)  # a shop may go on trading behind such a page


class LookedUp(NamedTuple):
    visit: Visit  # its capture, if it has one, holds the look-ups
    features: Features | None
    of_unchanged: Capture | None = None  # the look-ups of a site that was not captured


class _LookupRequest(NamedTuple):
    url: str
    ips: tuple[str, ...]
    fresh: bool
    is_up: bool


def with_lookups(
    workspace: Workspace,
    results: Iterable[Result],
    deadline: datetime | None,
    tally: LookupTally | None,
) -> Generator[LookedUp]:
    if not workspace.settings.lookups.enabled:
        yield from (LookedUp(*result) for result in results)
        return
    waiting: deque[tuple[Result, str, Future[Lookups]]] = deque()

    def first_waiting() -> LookedUp:
        (visit, features), url, answer = waiting.popleft()
        if visit.capture:
            capture = replace(visit.capture, lookups=answer.result())
            return LookedUp(replace(visit, capture=capture), features)
        alone = Capture(url, visit.at, lookups=answer.result(), lookups_only=True)
        return LookedUp(visit, features, alone)

    with (
        LookupService(workspace.settings, workspace.cache, deadline, tally) as service,
        ThreadPoolExecutor(_AT_ONCE) as pool,
    ):
        for result in results:
            if request := _lookup_request(workspace.db, *result):
                url, ips, fresh, is_up = request
                answer = pool.submit(service.look_up, shop_name(url), ips, fresh=fresh, is_up=is_up)
                waiting.append((result, url, answer))
            else:
                yield LookedUp(*result)
            while waiting and (waiting[0][2].done() or len(waiting) > _AT_ONCE):
                yield first_waiting()
        while waiting:
            yield first_waiting()


def record_lookups(workspace: Workspace, night_id: int, visited_url: str, alone: Capture) -> None:
    """Store the look-ups of an unchanged site: as a capture if they are news, else as dates."""
    db, nothing = workspace.db, Features(State.LIVE)
    found, shop = add_lookups(nothing, alone), _known_shop(db, alone.url)
    if shop is None:
        return
    is_new_domain = captures.is_registered_anew(db, shop.id, found.registration.created)
    if is_new_domain or found.state is not State.LIVE:
        watches.render_next_time(db, visited_url)  # only a capture gives a shop its state
    if not is_new_domain and not captures.confirm_lookups(db, shop.id, found):
        saved = captures.save_files(workspace.files, alone, nothing, found)
        captures.add_capture(db, night_id, saved, Origin.SEARCH)


def _lookup_request(db: Database, visit: Visit, features: Features | None) -> _LookupRequest | None:
    if not (visit.capture and features):
        seen = history.stored_capture(db, watches.watched_capture(db, visit.target.url))
        shop = _known_shop(db, seen.url) if seen and seen.state in _HIDDEN else None
        if seen and (seen.state is State.LIVE or (shop and shop.capture_id)):
            return _LookupRequest(seen.url, (), fresh=False, is_up=True)
        return None
    capture, shop = visit.capture, _known_shop(db, visit.capture.url)
    # A known shop that no longer answers is looked up too: it may have been seized or suspended.
    if not (capture.pages or (shop and shop.capture_id)):
        return None
    fresh = features.state in GONE or (shop is not None and shop.state is not features.state)
    return _LookupRequest(capture.url, capture.ips, fresh, is_up=bool(capture.pages))


def _known_shop(db: Database, url: str) -> StoredShop | None:
    with suppress(NotStoredError):
        return get_shop(db, shop_name(url))
    return None
