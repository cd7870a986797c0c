"""Who registered and who hosts a domain, from the answers of RDAP and WHOIS."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from shoptrace.basics.clock import in_utc, past_time
from shoptrace.basics.hosts import owner_domain
from shoptrace.basics.text import decode, fold, json_object, split_camel_case, without_surrogates
from shoptrace.features.whois_record import WhoisRecord
from shoptrace.features.withheld import is_stand_in, is_withheld
from shoptrace.records import UNREGISTERED, Lookups, Registration

Fields = dict[str, Any]  # by the names of `Registration`
Json = dict[str, Any]

_LONGEST_VALUE = 200
_MOST_STATUSES = 20
_EMAIL = re.compile(r"[^\s@:/]+@[^\s@]+\.\w+")
_COUNTRY = re.compile("[A-Z]{2}")  # NO and NA are no blanks
_REGISTRANT = {  # with each field's jCard property
    "registrant_name": "fn",
    "registrant_organisation": "org",
    "registrant_email": "email",
    "registrant_phone": "tel",
    "registrant_address": "adr",
}
# RFC 9537's names for what a server may hide or replace.
_REDACTIONS = {
    "registrant name": "registrant_name",
    "registrant organization": "registrant_organisation",
    "registrant email": "registrant_email",
    "registrant phone": "registrant_phone",
    "registrant street": "registrant_address",
}


def parse_registration(host: str, lookups: Lookups) -> Registration:
    """Take each field from the first answer that has it. What cannot be read is left empty."""
    answers = {
        name: _domain_fields(json_object(rdap))
        for name in ("rdap", "registrar_rdap")
        if (rdap := getattr(lookups, name))
    }
    if lookups.whois:
        answers["whois"] = _whois_fields(owner_domain(host), lookups.whois)
    if lookups.host_rdap:
        answers["host_rdap"] = _network_fields(json_object(lookups.host_rdap))
    if lookups.unregistered:
        answers["unregistered"] = {"statuses": [UNREGISTERED]}
    fields: Fields = {}
    for source, answer in answers.items():
        for name, found in _without_stand_in(answer).items():
            if name not in fields and (value := _clean(name, found)):
                fields[name] = value
                if at := lookups.answered_at.get(source):  # the oldest answer dates a subject
                    fields[_date_of(name)] = min(at, fields.get(_date_of(name), at))
    if "created" in fields and not past_time(fields["created"]):
        del fields["created"]
    if fields.get("registrant_email") == fields.get("registrar_abuse"):
        fields.pop("registrant_email", None)
    return Registration(**fields)


def _date_of(field: str) -> str:
    subject = field.partition("_")[0]
    return f"{subject}_at" if subject in ("registrant", "hoster", "statuses") else "registrar_at"


def _without_stand_in(answer: Fields) -> Fields:
    names = (answer.get(field, "") for field in ("registrant_name", "registrant_organisation"))
    if any(is_stand_in(name[:_LONGEST_VALUE]) for name in names):
        return {field: value for field, value in answer.items() if field not in _REGISTRANT}
    return answer


def _clean(field: str, found: Any) -> Any:
    if field in ("created", "expires"):
        return _time(found)
    if field == "statuses":
        return tuple(sorted(set(filter(None, map(_status, found)))))[:_MOST_STATUSES]
    if field == "name_servers":
        words = " ".join(map(_text, found)).lower().split()
        names = {
            word.strip(".,") for word in words if re.fullmatch(r"[\w.-]+\.[a-z][\w-]+\W?", word)
        }
        return tuple(sorted(names))
    text = _text(found)
    if field.endswith(("email", "abuse")):
        text = text.lower().removeprefix("mailto:")
        return text if _EMAIL.fullmatch(text) else ""
    return text.removeprefix("tel:")


def _text(value: Any) -> str:
    text = " ".join(value.split())[:_LONGEST_VALUE] if isinstance(value, str) else ""
    return "" if is_withheld(text) else without_surrogates(text)


def _status(text: str) -> str:
    """In RDAP's words (RFC 8056): WHOIS has "clientHold https://..." for "client hold"."""
    words = fold(split_camel_case(text[:_LONGEST_VALUE].partition("http")[0]))
    return "active" if words == "ok" else words


def _time(value: Any) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = value if isinstance(value, datetime) else datetime.fromisoformat(str(value).upper())
        return in_utc(time)
    return None


def _address(street: str, *rest: Any) -> str:
    """Registries publish the country of a hidden address; that alone is no address."""
    parts = [part for part in _strings([street, *rest]) if _text(part) or _COUNTRY.fullmatch(part)]
    return ", ".join(parts) if _text(street) else ""


def _items(parent: Json, key: str) -> list[Json]:
    items = parent.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _entity(parent: Json, role: str) -> Json:
    with_role = (e for e in _items(parent, "entities") if role in _strings(e.get("roles")))
    return next(with_role, {})


def _strings(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [item for item in values if isinstance(item, str)]


def _card(entity: Json) -> Iterator[tuple[str, Json, Any]]:
    """The name, parameters and value of each property of an entity's jCard (RFC 7095)."""
    match entity.get("vcardArray"):
        case [_, list(properties)]:
            for item in properties:
                match item:
                    case [str(name), parameters, _, value, *_]:
                        yield name, parameters if isinstance(parameters, dict) else {}, value


def _property(entity: Json, wanted: str) -> str:
    for name, parameters, value in _card(entity):
        if name == wanted and "fax" not in _strings(parameters.get("type")):
            match name, value:
                case "adr", [_, _, street, *rest] if any(_strings(street)):
                    return _address(" ".join(_strings(street)), *rest, parameters.get("cc"))
                case "adr", _:
                    lines = "".join(_strings(parameters.get("label"))).splitlines()
                    return _address(*lines) if len(lines) > 2 else ""
            return next(iter(_strings(value)), "")
    return ""


def _domain_fields(rdap: Json) -> Fields:
    registrar, registrant = _entity(rdap, "registrar"), _entity(rdap, "registrant")
    abuse = _entity(registrar, "abuse") or _entity(rdap, "abuse")
    events = {str(e.get("eventAction")): e.get("eventDate") for e in _items(rdap, "events")}
    fields = {
        "registrar": _property(registrar, "fn") or _property(registrar, "org"),
        "registrar_abuse": _property(abuse, "email"),
        "created": events.get("reregistration") or events.get("registration"),
        "expires": events.get("expiration"),
        "name_servers": [server.get("ldhName") for server in _items(rdap, "nameservers")],
        "statuses": _strings(rdap.get("status")),
    }
    if registrant not in (registrar, abuse):
        fields |= {field: _property(registrant, name) for field, name in _REGISTRANT.items()}
    for redaction in _items(rdap, "redacted"):
        match redaction.get("name"):
            case {"type": str(name)} | {"description": str(name)}:
                fields.pop(_REDACTIONS.get(name.lower(), ""), None)
    return fields


def _network_fields(rdap: Json) -> Fields:
    # RIPE lists a network's maintainers as registrants too; ARIN nests the abuse contact.
    holders = [e for e in _items(rdap, "entities") if "registrant" in _strings(e.get("roles"))]
    holder = next((e for e in holders if _property(e, "kind") == "org"), {})
    abuse = _entity(rdap, "abuse") or _entity(holder, "abuse")
    return {
        "hoster": _property(holder, "fn") or rdap.get("name"),
        "hoster_abuse": _property(abuse, "email"),
    }


def _whois_fields(domain: str, answer: bytes) -> Fields:
    record = WhoisRecord(domain, decode(answer))
    fields: Fields = {
        field: record.text(field) for field in ("registrar", "registrar_abuse", *_REGISTRANT)
    }
    rest = map(record.text, ("registrant_city", "registrant_postal_code", "registrant_country"))
    return fields | {
        "created": record.time("created"),
        "expires": record.time("expires"),
        "name_servers": record.values("name_servers"),
        "statuses": record.values("statuses"),
        "registrant_address": _address(fields["registrant_address"], *rest),
    }
