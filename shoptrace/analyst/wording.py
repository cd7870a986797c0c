"""Words for what the terminal and the workbench both show."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from shoptrace.analyst.bridges import Bridge
from shoptrace.analyst.shared_values import Place
from shoptrace.features.identifiers.kinds import label
from shoptrace.records import Hop, Listing, PageKind, Registration
from shoptrace.workspace.kept_sites import KeepReason, KeptSite
from shoptrace.workspace.lookups import StoredLookup

if TYPE_CHECKING:
    from shoptrace.analyst.finding import Totals
    from shoptrace.tracking.effects import LinkEffect, ProgramEffect

_SOURCES = {
    **{kind.value: f"{kind} page" for kind in PageKind},
    "resources": "loaded files",
    "host": "its own address",
    "dns": "DNS",
}
_REGISTRATION = {
    "registrar": "Registrar",
    "registrar_abuse": "Registrar's abuse contact",
    "created": "Registered",
    "expires": "Expires",
    "name_servers": "Name servers",
    "registrar_at": "Registrar looked up",
    "statuses": "Domain status",
    "statuses_at": "Status looked up",
    "registrant_name": "Registrant",
    "registrant_organisation": "Organisation",
    "registrant_email": "Email",
    "registrant_phone": "Phone",
    "registrant_address": "Address",
    "registrant_at": "Registrant looked up",
    "addresses": "IP addresses",
    "addresses_at": "Addresses looked up",
    "hoster": "Host",
    "hoster_abuse": "Host's abuse contact",
    "hoster_at": "Host looked up",
}
REGISTRY_ANSWERS = {
    "rdap": "RDAP of the registry",
    "registrar_rdap": "RDAP of the registrar",
    "host_rdap": "RDAP of the address",
    "whois": "WHOIS",
}
_ANSWERS = {
    "dns": "DNS",
    **REGISTRY_ANSWERS,
    "unregistered": "The registry, that it has no such domain",
}
_HOPS = {"http": "HTTP redirect", "meta": "meta refresh", "frame": "full-window frame"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def plain_amount(amount: float | None) -> str:
    """Such as 1299 or 19.90, without separators between the thousands."""
    return "" if amount is None else f"{amount:.3f}".removesuffix("0").removesuffix(".00")


def price(listing: Listing) -> str:
    if listing.price is None:
        return ""
    old = f" (was {plain_amount(listing.old_price)})" if listing.old_price else ""
    return f"{plain_amount(listing.price)} {listing.currency}".strip() + old


def sources(names: Iterable[str]) -> str:
    return ", ".join(_SOURCES.get(name, name) for name in names)


def minute(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC" if time else "undated"


def when_shown(place: Place) -> str:
    first, last = minute(place.first_seen), minute(place.last_seen)
    period = f"{first} to {last}" if place.first_seen and first != last else last
    return period if place.current else f"{period}; no longer shown"


def defanged(text: str) -> str:
    """Text whose URLs no terminal, mail program or browser offers to open."""
    return re.sub(
        r"(?i)http(s?://)([^/\s]*)", lambda url: f"hxxp{url[1]}{url[2].replace('.', '[.]')}", text
    )


def bridge_name(bridge: Bridge) -> str:
    return "shop" if bridge.kind == "shop" else label(bridge.kind)


def bridge_effect(bridge: Bridge) -> str:
    if bridge.parted >= bridge.size - 1:
        return f"It is the only hard link of these {bridge.size:,} shops."
    return f"Without it, {bridge.parted:,} of {bridge.size:,} shops lose their proved tie."


def registration_facts(registration: Registration) -> dict[str, object]:
    def plain(fact: object) -> object:
        if isinstance(fact, datetime):
            return fact.date().isoformat()
        return ", ".join(fact) if isinstance(fact, tuple) else fact

    facts = ((title, getattr(registration, field)) for field, title in _REGISTRATION.items())
    return {title: plain(fact) for title, fact in facts if fact}


def lookup_facts(lookup: StoredLookup) -> str:
    facts = ((title, lookup.facts.get(field)) for field, title in _REGISTRATION.items())
    return "; ".join(
        f"{title}: {', '.join(fact) if isinstance(fact, list) else fact}"
        for title, fact in facts
        if fact
    )


def answer_times(answered_at: Mapping[str, str]) -> list[tuple[str, str]]:
    return [
        (title, minute(answered_at[name]))
        for name, title in _ANSWERS.items()
        if name in answered_at
    ]


def why_kept(kept: KeptSite, site: str) -> str:
    """Why a sweep kept a shop, or the doorway that led to it."""
    details, program = defanged(", ".join(kept.details[:3])), kept.program
    why = {
        KeepReason.HARD_VALUE: f"has hard values of {program} ({details})",
        KeepReason.RESEMBLANCE: f"resembles {f'shops of {program}' if program else 'a suspect'} "
        f"({details})",
        KeepReason.SHARED_VALUE: f"looks fake, and shares a value with a known site ({details})",
        KeepReason.BRAND: f"looks fake, and offers or imitates {details}",
        KeepReason.DOORWAY: f"is a known shop of {program}" if program else "is a known suspect",
    }[kept.reason]
    return f"it {why}" if site == kept.shop else f"it leads to {kept.shop}, which {why}"


def how_swept(kept: KeptSite, site: str) -> str:
    return f"from {kept.source} on {kept.at[:10]}, because {why_kept(kept, site)}"


def hop_cause(hop: Hop) -> str:
    cause = _HOPS.get(hop.cause, hop.cause)
    cause += f" {hop.status}" if hop.cause == "http" and hop.status else ""
    return cause and f"({cause})"


def program_effect(effect: "ProgramEffect") -> str:
    """What becomes of a program, without a verb, so that it suits both before and after."""
    before, after = counted(effect.size_before, "shop"), counted(effect.size_after, "shop")
    if not effect.size_before:
        return f"formed with {after}"
    if not effect.size_after:
        return f"{ending(effect.merged_into)}, with {before}"
    return f"from {effect.size_before:,} to {after}"


def link_effect(effect: "LinkEffect") -> str:
    if not effect.strength:
        return "No other site has it yet, so it links none."
    if not effect.tied:
        return f"It links none of the {effect.left_out:,} sites that have it: {effect.reason}."
    tied = f"It is a {effect.strength} link of {counted(effect.tied, 'suspect')}."
    left_out = f" Left out as cleared, doubtful or held back: {counted(effect.left_out, 'site')}."
    return tied + left_out * bool(effect.left_out)


def found(totals: "Totals") -> str:
    counts = {
        "identifier": totals.values,
        "shop": totals.shops,
        "trait": totals.traits,
        "listing": totals.listings,
        "program": totals.programs,
    }
    listed = ", ".join(counted(number, noun) for noun, number in counts.items() if number)
    if not totals.are_exact:
        return f"Found at least {listed}. The search stopped there; add a word to narrow it."
    return f"Found {listed}." if listed else "Nothing found."


def unindexed(captures: int) -> str:
    return (
        f"The paths, sentences and listings of {counted(captures, 'capture')} are not searchable "
        "yet. The next night or clustering adds them."
    )


def ending(merged_into: str) -> str:
    return f"merged into {merged_into}" if merged_into else "dissolved"
