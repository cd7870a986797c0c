"""Works out how a shop stands from all that was observed of it, in whatever order that came."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property, partial
from itertools import takewhile

from shoptrace.basics.hosts import is_home
from shoptrace.basics.progress import track
from shoptrace.basics.reference_lists import load_lists
from shoptrace.constraints.mining.site_facts import OLD_DOMAIN
from shoptrace.features.triage.model import BUNDLED, Assessment, Model
from shoptrace.features.version import VERSION
from shoptrace.pages.brands import brands_in, brands_offered, official_brand
from shoptrace.records import Brand, State
from shoptrace.tracking.abridging import abridged_visits
from shoptrace.tracking.follow_ups import refresh_follow_ups
from shoptrace.tracking.victims import is_victim, other_planted_urls, planted_url, visits_to_planted
from shoptrace.workspace import lookups, observations
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.folder import MODEL_FILE, Workspace
from shoptrace.workspace.listings import assortments_of_shop
from shoptrace.workspace.nights import NightOutcome
from shoptrace.workspace.observations import GONE, HostVisit, ShopFacts, ShopStatus
from shoptrace.workspace.shops import Origin, Role, Verdict

LONG_GONE = 7  # failed nights in a row, after which a shop is tried only as often as it is rendered
_SHOPS_PER_TRANSACTION = 2000


class StatusUpdater:
    """Keeps the derived columns of `shops` true to the observations, brands and triage model."""

    def __init__(self, workspace: Workspace) -> None:
        self.db = workspace.db
        self.brands = load_brands(self.db)
        self.threshold = workspace.settings.triage.threshold
        self._down_after_nights = workspace.settings.night.down_after_nights
        self._nights_counted = max(LONG_GONE, self._down_after_nights)
        self._assessed: dict[tuple[int, int | None], tuple[Assessment, str]] = {}  # of one shop
        own_model = workspace.path / MODEL_FILE
        self._model_file = own_model if own_model.exists() else BUNDLED
        self.model = Model.load(own_model) if own_model.exists() else Model.bundled()

    @cached_property
    def _rules(self) -> str:
        rules = repr((VERSION, self.brands, self.threshold, self._model_file.read_bytes()))
        return hashlib.sha256(rules.encode()).hexdigest()

    def refresh_if_rules_changed(self) -> None:
        if (ids := observations.shops_under_other_rules(self.db, self._rules)) is not None:
            starts = range(0, len(ids), _SHOPS_PER_TRANSACTION)
            for start in track(starts, "Scoring shops", len(starts)):
                self.refresh(ids[start : start + _SHOPS_PER_TRANSACTION])
            observations.save_rules(self.db, self._rules)

    def refresh(self, shop_ids: Iterable[int]) -> None:
        shop_ids = list(shop_ids)
        with self.db.writing():
            for shop_id in shop_ids:
                self._assessed.clear()
                shop = observations.shop_facts(self.db, shop_id)
                if visits := _believed(self._visits(shop_id, shop)):
                    self._refresh(shop_id, shop, visits)
            refresh_follow_ups(self.db, shop_ids, self._down_after_nights)

    def _visits(self, shop_id: int, shop: ShopFacts) -> list[HostVisit]:
        """A page is scored with its domain's age or, if it turns out to be planted, without."""
        ageless = shop._replace(registered_at=None)

        def judge(visit: HostVisit) -> tuple[bool, bool]:
            return self._page_scores_fake(shop, visit), self._page_scores_fake(ageless, visit)

        rules = f"{self._rules} {shop.registered_at}"
        return abridged_visits(self.db, shop_id, judge, rules, self._nights_counted)

    def _refresh(self, shop_id: int, shop: ShopFacts, visits: list[HostVisit]) -> None:
        is_official = bool(official_brand(shop.name, self.brands))
        # All the values of an honest site are kept from linking others, whichever page has them.
        is_honest = is_official or shop.verdict is Verdict.LEGITIMATE
        on_victim = not is_honest and self._is_victim(shop, visits)
        others: Sequence[HostVisit] = ()
        if on_victim:
            page_scores_fake = partial(self._page_scores_fake, shop._replace(registered_at=None))
            visits = visits_to_planted(visits, page_scores_fake)
            others = [v for v in visits if v.state is not State.LIVE or page_scores_fake(v)]
        live = next((one for one in visits if one.state is State.LIVE), None)
        planted = planted_url(shop.name, live, on_victim) if live and not is_honest else ""
        if planted:
            shop = shop._replace(registered_at=None)  # its victim's age is no credit
        assessment, platform = self._assess(shop, live.capture_id, live.at) if live else (None, "")
        scores_fake = self._scores_fake(assessment)
        looks_fake = shop.verdict is Verdict.FAKE or (
            scores_fake and shop.verdict is not Verdict.LEGITIMATE
        )
        suspect = looks_fake or shop.origin > Origin.SEARCH
        moves = moves_since_live(visits)
        # A listed site that sells nothing, or keeps its direct visitors, was more likely hacked.
        sold = bool(assessment and assessment.is_shop)
        moved = moves and (looks_fake or (suspect and sold and not moves[0].cloaked))
        role = Role.SHOP
        if is_official:
            role = Role.OFFICIAL
        elif not moved and is_doorway(visits, looks_fake):
            role = Role.DOORWAY
        new_home = next((one.landing_id for one in moves if one.end_state not in GONE), 0)
        now = current_observation(visits, role)
        earlier = (one for one in visits if one.state is State.LIVE and one is not live)
        times = sorted(one.at for one in visits if one.at)
        may_be_accused = role is Role.SHOP and shop.verdict in (Verdict.NONE, Verdict.FAKE)
        status = ShopStatus(
            role=role,
            state=now.state,
            reason="" if now.hops and now.state is State.REDIRECT else now.end_reason,
            redirects_to=now.landing if now.hops else "",
            moved=new_home if role is Role.SHOP else 0,
            failures=min(failed_nights(visits), self._nights_counted),
            title=(live or now).title if role is not Role.DOORWAY else "",
            platform=platform,
            fake_score=round(assessment.score, 4) if assessment else None,
            score_without_sale=round(assessment.score_without_sale, 4) if assessment else None,
            fake_reasons=tuple(assessment.reasons) if assessment else (),
            suspect=bool(live) and suspect and may_be_accused,
            looked_fake=scores_fake or any(self._page_scores_fake(shop, one) for one in earlier),
            first_seen=times[0] if times else None,
            last_seen=times[-1] if times else None,
            last_live=live.at if live else None,
            capture_id=live.capture_id if live else None,
            registrar="" if planted else lookups.registration(self.db, shop_id).registrar,
            planted_url=planted,
            other_planted_urls=other_planted_urls(others, planted),
        )
        texts, assortment = {status.title}, ""
        if role is not Role.DOORWAY:  # a shop keeps the brands that its title has had before
            texts.update(one.title for one in visits if one.state is State.LIVE)
            if sold or looks_fake:
                assortment = "\n".join(assortments_of_shop(self.db, shop_id))
        brands = self._brands(shop_id, shop.name, texts, assortment)
        observations.save_status(self.db, shop_id, status, brands)

    def _brands(self, shop_id: int, name: str, titles: set[str], assortment: str) -> set[str]:
        """A hit gives no brand. It only has one looked for that no list names, as in a dataset."""
        unlisted = list(map(Brand, observations.unlisted_brands_of_hits(self.db, shop_id)))
        found: list[Brand] = []
        for brands in filter(None, (self.brands, unlisted)):
            found += (one for title in titles for one in brands_in(name, title, brands))
            found += brands_offered(assortment, brands)
        return {brand.name for brand in found}

    def _is_victim(self, shop: ShopFacts, visits: Sequence[HostVisit]) -> bool:
        if not any(one.placement.is_apart for one in visits):
            return False
        age = age_in_days(shop.registered_at, visits[-1].at)
        return is_victim(
            visits,
            partial(self._page_scores_fake, shop),
            bears_brand=bool(brands_in(shop.name, "", self.brands)),
            is_new=age is not None and age <= OLD_DOMAIN,
        )

    def _page_scores_fake(self, shop: ShopFacts, visit: HostVisit) -> bool:
        """As on the day of its capture."""
        return self._scores_fake(self._assess(shop, visit.capture_id, visit.captured_at)[0])

    def _scores_fake(self, assessment: Assessment | None) -> bool:
        return bool(assessment and assessment.is_shop and assessment.score >= self.threshold)

    def _assess(self, shop: ShopFacts, capture_id: int, at: str | None) -> tuple[Assessment, str]:
        age = age_in_days(shop.registered_at, at)
        if (capture_id, age) not in self._assessed:
            signals, platform = observations.signals_and_platform(self.db, capture_id)
            assessment = self.model.assess(shop.name, signals, brands=self.brands, age_days=age)
            self._assessed[capture_id, age] = assessment, platform
        return self._assessed[capture_id, age]


def age_in_days(registered_at: str | None, seen_at: str | None) -> int | None:
    if not (registered_at and seen_at):
        return None
    return max(0, (datetime.fromisoformat(seen_at) - datetime.fromisoformat(registered_at)).days)


def moves_since_live(visits: Sequence[HostVisit]) -> list[HostVisit]:
    """The visits since it was last live on which its home page sent visitors elsewhere."""
    since = list(takewhile(lambda one: one.state is not State.LIVE, visits))
    if len(since) == len(visits):
        return []
    return [one for one in since if one.state is State.REDIRECT and is_home(one.url)]


def is_doorway(visits: Sequence[HostVisit], looks_fake: bool) -> bool:
    """A hacked site redirects some pages and keeps the rest; a fake shop may do that too."""
    states = [one.state for one in visits]
    if State.REDIRECT not in states:
        return False
    if State.LIVE not in states:
        return True
    live = states.index(State.LIVE)
    # Only a look at the home page after a redirect shows a site that does both.
    does_both = any(
        one.state is State.REDIRECT and (one.cloaked or not is_home(one.url))
        for one in visits[live:]
    )
    return not looks_fake and (does_both or bool(moves_since_live(visits)))


def current_observation(visits: Sequence[HostVisit], role: Role) -> HostVisit:
    """The latest; but a doorway's own pages do not hide that it still redirects."""
    if role is not Role.DOORWAY:
        return visits[0]
    lures = {one.url for one in visits if one.state is State.REDIRECT}
    return next(one for one in visits if one.state is not State.LIVE or one.url in lures)


def failed_nights(visits: Sequence[HostVisit]) -> int:
    failures = takewhile(lambda one: one.end_state in GONE, visits)
    return len({one.night for one in failures if one.outcome is NightOutcome.SOUND})


def _believed(visits: Sequence[HostVisit]) -> list[HostVisit]:
    """Less our own failures and outages, and with a redirect to a notice as a seizure."""
    was_live = any(one.state is State.LIVE for one in visits)
    visits = [v for v in visits if v.end_state is not State.UNREAD] or visits
    kept = [v for v in visits if v.end_state not in GONE or v.outcome is not NightOutcome.OUTAGE]
    return [
        v._replace(state=State.SEIZED) if _is_seizure(v, was_live) else v for v in kept or visits
    ]


def _is_seizure(visit: HostVisit, was_live: bool) -> bool:
    to_a_notice = visit.end_state is State.SEIZED and visit.hops == 1 and not visit.landing_was_live
    # A host that was never seen live may as well be a doorway to a seized shop, unless the notice
    # is on a site that exists to show them.
    return to_a_notice and (
        (was_live and is_home(visit.url)) or visit.landing in load_lists().seizure_domains
    )
