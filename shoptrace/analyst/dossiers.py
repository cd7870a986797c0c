"""All that is known of one shop, or of one program."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from shoptrace.analyst.bridges import Bridge
from shoptrace.analyst.explaining import why_left_out
from shoptrace.analyst.outlines import Outline
from shoptrace.analyst.products import Offer, captured_offers, offers
from shoptrace.analyst.review_queue import OpenQuestion, open_questions
from shoptrace.analyst.shared_values import ShopIdentifier, identifiers_of
from shoptrace.records import Hit, Hop, Registration
from shoptrace.tracking.brand_list import follow_brand_list, follow_brand_list_of
from shoptrace.workspace import history, lookups
from shoptrace.workspace.attachments import Attachment, attachments_of_case, attachments_of_shop
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.cases import CaseVersion, case_history
from shoptrace.workspace.changes import Change, changes_of_program
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import Decision, list_decisions
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.history import Observation
from shoptrace.workspace.kept_sites import KeptSite, why_kept
from shoptrace.workspace.links import StoredLink, links_by_id
from shoptrace.workspace.listings import listings_of_shop
from shoptrace.workspace.lookups import StoredLookup
from shoptrace.workspace.programs import Program, get_program, predecessors
from shoptrace.workspace.questions import asked_about
from shoptrace.workspace.shops import ShopFilter, StoredShop, get_shop, select_shops
from shoptrace.workspace.takedowns import ReportedShop, reported_shops

if TYPE_CHECKING:
    from shoptrace.workspace.manifest import Manifest

_VISITS = 60
_DOORWAYS = 100
_CHANGES = 30
_QUESTIONS = 30


@dataclass(frozen=True, slots=True)
class ShopDossier:
    shop: StoredShop
    left_out: str  # why it takes no part in the clustering
    screenshot: str  # the name of a stored file
    identifiers: tuple[ShopIdentifier, ...]  # hard links first
    registration: Registration
    redirects: tuple[Hop, ...]  # of the latest visit that had any; the last is where it ended
    hits: tuple[Hit, ...]
    history: tuple[Observation, ...]  # newest first
    doorways: tuple[str, ...]  # the sites that lead here
    decisions: tuple[Decision, ...]
    earlier_lookups: tuple[StoredLookup, ...]  # the answers that `registration` does not show
    questions: tuple[OpenQuestion, ...]  # about it
    products: tuple[Offer, ...]  # the listings whose own page was captured
    listings: tuple[Offer, ...]  # all; the watched brands first
    kept: KeptSite | None = None  # by a sweep
    attachments: tuple[Attachment, ...] = ()
    follow_up: ReportedShop | None = None  # if it has a takedown status


@dataclass(frozen=True, slots=True)
class ProgramDossier:
    program: Program
    predecessors: tuple[Program, ...]
    evidence_groups: dict[str, int]  # their sizes, the largest first
    unproved: int  # shops without any hard link
    links: tuple[StoredLink, ...]  # the hard ones, the largest first
    bridges: tuple[Bridge, ...]
    decisions: tuple[Decision, ...]
    changes: tuple[Change, ...]  # newest first
    questions: tuple[OpenQuestion, ...]  # about its shops, or sites that would be tied to them
    versions: tuple[CaseVersion, ...]  # of its name, notes and status, newest first
    attachments: tuple[Attachment, ...] = ()  # with those of its predecessors


def shop_dossier(workspace: Workspace, name: str) -> ShopDossier:
    follow_brand_list(workspace)
    db = workspace.db
    with db.reading():
        shop = get_shop(db, name)
        leading_here = select_shops(db, ShopFilter(redirects_to=shop.name), limit=_DOORWAYS)
        brands = load_brands(db)
        listed = offers(listings_of_shop(db, shop.id), brands)
        return ShopDossier(
            shop,
            why_left_out(db, shop),
            history.best_screenshot(db, shop.id),
            tuple(identifiers_of(db, shop)),
            lookups.registration(db, shop.id),
            _redirects(workspace, shop),
            tuple(history.hits(db, shop.id)),
            tuple(history.observations(db, shop.id, _VISITS)),
            tuple(one.name for one in leading_here),
            tuple(list_decisions(db, about=shop.name)),
            tuple(lookups.earlier_lookups(db, shop.id)),
            tuple(open_questions(db, [shop.name])),
            tuple(captured_offers(workspace, shop.id, brands)),
            tuple(sorted(listed, key=lambda one: not one.brands)),
            why_kept(db, shop.name),
            attachments=tuple(attachments_of_shop(db, shop.id)),
            follow_up=next(iter(reported_shops(db, ShopFilter(ids=[shop.id]))), None),
        )


def _redirects(workspace: Workspace, shop: StoredShop) -> tuple[Hop, ...]:
    capture_id = history.last_redirected_capture(workspace.db, shop.id)
    if capture_id is None:
        return ()
    return redirect_chain(history.load_manifest(workspace, capture_id))


def redirect_chain(manifest: "Manifest") -> tuple[Hop, ...]:
    return (*manifest.hops(), Hop(manifest.url)) if manifest.redirects else ()


def program_dossier(db: Database, label: str) -> ProgramDossier:
    follow_brand_list_of(db)
    with db.reading():
        return dossier_of_outline(db, Outline(db, get_program(db, label)))


def dossier_of_outline(db: Database, outline: Outline, most: int | None = None) -> ProgramDossier:
    """With `most`, it has only so many of the links and the decisions."""
    program, groups = outline.program, outline.sizes()
    unproved, members = groups.pop("", 0), ShopFilter(program=program.id)
    return ProgramDossier(
        program,
        tuple(predecessors(db, program)),
        groups,
        unproved,
        tuple(links_by_id(db, outline.hard_links()[:most])),
        outline.bridges(),
        tuple(list_decisions(db, about=members, limit=most or -1)),
        tuple(changes_of_program(db, program.id, _CHANGES)),
        tuple(open_questions(db, asked_about(db, members), _QUESTIONS)),
        tuple(case_history(db, program)),
        attachments=tuple(attachments_of_case(db, program.id)),
    )
