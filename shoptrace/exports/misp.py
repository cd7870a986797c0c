"""A MISP event. Its UUIDs last, so importing a later export updates it."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from shoptrace.basics.display import one_line
from shoptrace.basics.hosts import host_of, is_address
from shoptrace.constraints.mining.evidence import Strength
from shoptrace.exports.accusing import grounds
from shoptrace.exports.json import Json, write_object
from shoptrace.exports.revoking import WITHDRAWN, Revocations, with_edition
from shoptrace.exports.selection import CAUTION, Selection
from shoptrace.features.identifiers.kinds import label
from shoptrace.workspace.indicators import Indicator

_NETWORK = "Network activity"
_TYPES = {  # MISP's type and category for a kind of link; the other kinds are text
    "email": ("email", _NETWORK),
    "ip": ("ip-dst", _NETWORK),
    "phone": ("phone-number", "Other"),
    "registrant": ("whois-registrant-name", "Attribution"),
}
_NAMES_IN_A_COMMENT = 50
_REVOKED = {"deleted": True, "to_ids": False, "comment": WITHDRAWN}


def write(selection: Selection, path: Path, revocations: Revocations) -> None:
    case = selection.case
    timestamp = str(int(datetime.fromisoformat(selection.at).timestamp()))
    head = {
        "uuid": selection.lasting_uuid("event", case),
        "info": one_line(f"Fake shops. {selection.title}"),
        "date": selection.at[:10],
        "timestamp": timestamp,
        "published": False,
        "distribution": "0",  # your organisation only
        "threat_level_id": "4",  # undefined
        "analysis": "1",  # ongoing
    }
    attributes = (
        one | {"uuid": selection.lasting_uuid("attribute", case, key), "timestamp": timestamp}
        for key, one in _attributes(selection, revocations)
    )
    with path.open("w", encoding="utf-8") as file:
        file.write('{"Event": ')
        write_object(file, head, {"Attribute": attributes})
        file.write("}\n")


def _attributes(selection: Selection, revocations: Revocations) -> Iterator[tuple[str, Json]]:
    """MISP refuses a value that an event has twice, so a value's links become one attribute."""
    yield "rule", _context("comment", "Other", f"{selection.rule} {CAUTION}", "")
    accused = [
        (shop, revocations.accuse(shop, address))
        for shop in selection.shops()
        for address in shop.addresses
    ]
    sites = dict(_site(one, _REVOKED) for one in revocations.revoked)
    for shop, one in accused:
        tags = {"program": shop.program, "evidence-group": shop.evidence_group}
        facts = {
            "deleted": False,
            "to_ids": True,
            "comment": f"A fake shop ({grounds(shop)}). State: {shop.state}.",
            "Tag": [{"name": f'shoptrace:{key}="{tag}"'} for key, tag in tags.items() if tag],
        }
        sites.update([_site(one, facts)])
    yield from sites.items()
    holders: dict[str, set[str]] = {}
    for link in selection.links(Strength.HARD):
        holders.setdefault(f"{link.kind} {link.value}", set()).update(link.shops)
    for key, names in holders.items():
        if key.removeprefix("ip ") in sites:
            continue
        revocations.mention(key, names)
        listed = sorted(map(selection.address, names))[:_NAMES_IN_A_COMMENT]
        yield key, _link(key, f"of {len(names):,} shops, such as {', '.join(listed)}")
    stale = {key for one in revocations.revoked for key in one.mentions} - holders.keys()
    yield from ((key, _link(key, "") | _REVOKED) for key in sorted(stale))


def _site(one: Indicator, facts: Json) -> tuple[str, Json]:
    is_page = one.address != one.shop
    value = one.address if is_page else host_of(one.shop)
    kind = "url" if is_page else "ip-dst" if is_address(value) else "domain"
    attribute = {"type": kind, "category": _NETWORK, "value": one_line(value)}
    return with_edition(value, one), attribute | facts


def _link(key: str, holders: str) -> Json:
    kind, _, value = key.partition(" ")
    shown = value if kind in _TYPES else f"{label(kind)}: {value}"
    comment = f"Hard link: {label(kind)} {holders}"
    return _context(*_TYPES.get(kind, ("text", "Other")), shown, comment)


def _context(kind: str, category: str, value: str, comment: str) -> Json:
    """An attribute that is no indicator, and that must not tie this event to others."""
    return {
        "type": kind,
        "category": category,
        "value": one_line(value),
        "deleted": False,
        "to_ids": False,
        "disable_correlation": True,
        "comment": one_line(comment),
    }
