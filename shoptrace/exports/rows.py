"""The tables that CSV, XLSX and evidence packs share. Each starts with its header."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from shoptrace.basics.clock import stamp
from shoptrace.basics.progress import track
from shoptrace.constraints.mining.evidence import Strength
from shoptrace.exports.cells import Cell
from shoptrace.exports.selection import Selection
from shoptrace.features.identifiers.kinds import label
from shoptrace.pages.brands import brands_in
from shoptrace.records import Registration
from shoptrace.workspace.export_queries import changes_by_shop, cite, shops_on_analyst_links
from shoptrace.workspace.history import current_values
from shoptrace.workspace.lookups import registration
from shoptrace.workspace.shops import Role, StoredShop

Rows = Iterator[Sequence[Cell]]

_LISTED_KINDS = ("email", "phone", "ip", "name_servers")
_SHOP_COLUMNS = (
    *("shop", "title", "state", "redirects_to", "role", "verdict", "program", "evidence_group"),
    *("fake_score", "brands", "first_seen", "last_live", "registrar", "reason", "takedown"),
    *("removed", "brand_in_domain", "registered_at", "registrant", "registrant_email"),
    *("emails", "phones", "ips", "name_servers", "hoster", "registrar_abuse", "hoster_abuse"),
    *("platform", "fake_reasons", "domain_status"),
    *("ips_at", "hoster_at", "registrar_at", "registrant_at", "domain_status_at"),
    "planted_url",
    "on_analyst_link",
)


def shop_rows(selection: Selection, shops: Iterable[StoredShop]) -> Rows:
    """The later columns are those from which a UDRP panel infers common control."""
    db = selection.db
    brands, on_analyst_links = selection.watched_brands, shops_on_analyst_links(db)
    yield _SHOP_COLUMNS
    for shop in track(shops, "Exporting shops", selection.count()):
        # A doorway's owner is most likely a victim too.
        is_doorway = shop.role is Role.DOORWAY
        record = Registration() if is_doorway or shop.planted_url else registration(db, shop.id)
        values = defaultdict(list) if is_doorway else current_values(db, shop, _LISTED_KINDS)
        yield (
            shop.address if selection.rule else shop.name,
            *(shop.title, shop.state, shop.redirects_to, _role(shop), shop.verdict),
            *(shop.program, shop.evidence_group, shop.fake_score, _joined(shop.brands)),
            *(shop.first_seen, shop.last_live, shop.registrar, shop.reason, shop.takedown),
            "yes" if shop.removed else "",
            _joined([brand.name for brand in brands_in(shop.name, "", brands)]),
            shop.registered_at,
            _joined([record.registrant_name, record.registrant_organisation]),
            record.registrant_email,
            *(_joined(values[kind]) for kind in ("email", "phone", "ip")),
            _joined(record.name_servers or values["name_servers"]),
            *(record.hoster, record.registrar_abuse, record.hoster_abuse, shop.platform),
            _joined(shop.fake_reasons),
            _joined(record.statuses),
            *_times(record.addresses_at, record.hoster_at, record.registrar_at),
            *_times(record.registrant_at, record.statuses_at),
            shop.planted_url,
            "yes" if shop.id in on_analyst_links else "",
        )


def _role(shop: StoredShop) -> str:
    """A row is about a host, and so must not call a victim a suspect shop."""
    return "victim" if shop.planted_url and (shop.suspect or shop.program) else shop.role


def program_rows(selection: Selection) -> Rows:
    yield (
        *("program", "name", "status", "shops", "live", "doorways", "evidence_groups"),
        *("new_this_week", "search_exposure", "brands", "created_at", "notes"),
    )
    for one in selection.programs():
        yield (
            *(one.label, one.name, one.status, one.size, one.live, one.doorways),
            *(one.evidence_groups, one.growth, round(one.exposure, 2), _joined(one.brands)),
            *(one.created_at, one.notes),
        )


def evidence_rows(selection: Selection) -> Rows:
    """An edge table: a row for each shop and each value that it shares with another here."""
    yield (
        *("shop", "kind", "value", "strength", "shared_by", "program", "evidence_group"),
        *("found_in", "first_seen", "last_seen", "captured_url", "reason"),
        *("no_longer_shown", "bridge"),
    )
    for link in selection.links(Strength.HARD, Strength.SOFT):
        is_hard, is_bridge = link.strength is Strength.HARD, link in selection.bridges
        for name in link.shops:
            cited = cite(selection.db, name, link.kind, link.value)
            bridges = {"value": is_bridge, "shop": is_hard and name in selection.bridges}
            yield (
                *(
                    selection.address(name),
                    label(link.kind),
                    link.value,
                    link.strength,
                    len(link.shops),
                ),
                cited.program,
                selection.proved_groups.get(name) if selection.rule else cited.evidence_group,
                *(cited.source, cited.first_seen, cited.last_seen, cited.url),
                link.reason,
                "yes" if cited.source and not cited.current else "",
                _joined([what for what, holds in bridges.items() if holds]),
            )


def change_rows(selection: Selection) -> Rows:
    """A row for each shop of each change, the newest first. Those that left a program are kept."""
    yield "at", "change", "shop", "program", "other_program"
    yield from changes_by_shop(selection.db, selection.wanted)


def _joined(values: Sequence[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, values))) if values else ""


def _times(*moments: datetime | None) -> list[str]:
    return [stamp(moment) if moment else "" for moment in moments]
