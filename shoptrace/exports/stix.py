"""A STIX 2.1 bundle, with no custom objects or properties.

A shop is a domain or a URL with an indicator, a program an intrusion set, an evidence group a
grouping, and a hard link a note on the domains that it ties.
"""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from shoptrace.basics.display import clean
from shoptrace.basics.hosts import host_of, is_address
from shoptrace.constraints.mining.evidence import Strength
from shoptrace.exports.accusing import grounds
from shoptrace.exports.json import Json, write_object
from shoptrace.exports.revoking import WITHDRAWN, Revocations, with_edition
from shoptrace.exports.selection import CAUTION, Selection, program_title
from shoptrace.features.identifiers.kinds import label
from shoptrace.workspace.indicators import Indicator
from shoptrace.workspace.shops import StoredShop

_OBSERVABLES = uuid.UUID("00abedb4-aa42-466c-9c01-fed23315a9b7")  # section 2.9 of the standard
_EMPTIED = {
    "note": {"content": WITHDRAWN},
    "grouping": {"description": WITHDRAWN, "context": "unspecified"},
}


def write(selection: Selection, path: Path, revocations: Revocations) -> None:
    head = {"type": "bundle", "id": f"bundle--{uuid.uuid4()}"}
    with path.open("w", encoding="utf-8") as file:
        write_object(file, head, {"objects": _once(_Bundle(selection, revocations).objects())})
        file.write("\n")


class _Bundle:
    def __init__(self, selection: Selection, revocations: Revocations) -> None:
        self._selection, self._revocations = selection, revocations
        self._author = self._id("identity", "shoptrace")

    def objects(self) -> Iterator[Json]:
        selection = self._selection
        yield self._object(
            "identity",
            "shoptrace",
            name="shoptrace",
            identity_class="system",
            description=selection.rule,
        )
        for revoked in self._revocations.revoked:
            yield from self._revoked(revoked)
        for program in selection.programs():
            yield self._object(
                "intrusion-set",
                program.label,
                name=clean(program_title(program)),
                description=f"An affiliate program of fake shops. {CAUTION}",
            )
        for shop in selection.shops():
            for url in shop.planted_urls or [""]:
                yield from self._shop(replace(shop, planted_url=url))
        stale = {key for one in self._revocations.revoked for key in one.mentions}
        for one in self._evidence():
            stale.discard(one["id"])
            yield one
        yield from self._emptied(sorted(stale))

    def _shop(self, shop: StoredShop) -> Iterator[Json]:
        yield _site(shop.name, shop.planted_url)
        programs = [self._id("intrusion-set", shop.program)] if shop.program else []
        yield from self._indicator(
            self._revocations.accuse(shop, shop.address),
            programs,
            description=f"A fake shop ({grounds(shop)}). State: {shop.state}.",
            indicator_types=["malicious-activity"],
            valid_from=shop.first_seen or self._selection.began,
            confidence=100 if shop.verdict else round(100 * (shop.fake_score or 0)),
            labels=["fake-shop", *map(clean, shop.brands)],
        )
        for program in programs:
            self._revocations.mention(program, [shop.name])

    def _revoked(self, one: Indicator) -> Iterator[Json]:
        """A revoked object has no further versions, so each later export repeats this one."""
        programs = [key for key in one.mentions if key.startswith("intrusion-set--")]
        last = {"revoked": True, "modified": one.revoked_at.replace("Z", ".001Z")}
        began = self._selection.began
        for old in self._indicator(one, programs, description=WITHDRAWN, valid_from=began):
            yield old | last

    def _emptied(self, ids: list[str]) -> Iterator[Json]:
        """The links and groups that are gone with a revoked shop. They may come back."""
        for key in ids:
            kind = key.partition("--")[0]
            if words := _EMPTIED.get(kind):
                yield self._object(kind, "", id=key, object_refs=[self._author], **words)

    def _indicator(self, one: Indicator, programs: list[str], **properties: Any) -> Iterator[Json]:
        host = _site(one.shop, "" if one.address == one.shop else one.address)
        indicator = self._object(
            "indicator",
            with_edition(one.address, one),
            name=clean(one.address),
            pattern=f"[{host['type']}:value = '{_in_pattern(host['value'])}']",
            pattern_type="stix",
            **properties,
        )
        yield indicator
        yield self._relationship(indicator["id"], "related-to", host["id"])
        for program in programs:
            yield self._relationship(indicator["id"], "indicates", program)

    def _evidence(self) -> Iterator[Json]:
        members = defaultdict(list)
        for name, group in self._selection.proved_groups.items():
            members[group].append(name)
        for group, names in members.items():
            self._revocations.mention(self._id("grouping", group), names)
            yield self._object(
                "grouping",
                group,
                name=f"Evidence group {group}",
                description="Shops that are joined by hard links.",
                context="suspicious-activity",
                object_refs=list(dict.fromkeys(self._named(name)["id"] for name in names)),
            )
        for link in self._selection.links(Strength.HARD):
            hosts = list(dict.fromkeys(self._named(name)["id"] for name in link.shops))
            if link.kind in ("email", "ip"):
                is_email = link.kind == "email"
                value = _observable("email-addr", link.value) if is_email else _address(link.value)
                hosts.append(value["id"])
                yield value
            key = f"{link.kind} {link.value} {link.shops[0]} {link.reason}"
            self._revocations.mention(self._id("note", key), link.shops)
            yield self._object(
                "note",
                key,
                abstract=f"Hard link: {label(link.kind)}",
                content=clean(f"{link.value} ({link.reason})" if link.reason else link.value),
                object_refs=hosts,
            )

    def _named(self, shop: str) -> Json:
        address = self._selection.address(shop)
        return _site(shop, "" if address == shop else address)

    def _relationship(self, source: str, kind: str, target: str) -> Json:
        ends = {"source_ref": source, "target_ref": target}
        return self._object("relationship", f"{source} {target}", relationship_type=kind, **ends)

    def _object(self, kind: str, key: str, **properties: Any) -> Json:
        """Each export gives a newer version of the same object, so `created` must never change."""
        return {
            "type": kind,
            "spec_version": "2.1",
            "id": self._id(kind, key),
            "created": self._selection.began.replace("Z", ".000Z"),
            "modified": self._selection.at.replace("Z", ".000Z"),
            **({} if kind == "identity" else {"created_by_ref": self._author}),
            **properties,
        }

    def _id(self, kind: str, key: str) -> str:
        return f"{kind}--{self._selection.lasting_uuid(kind, key)}"


def _in_pattern(text: str) -> str:
    return text.replace("\\", "\\\\").replace("'", "\\'")


def _site(shop: str, planted_url: str) -> Json:
    if planted_url:
        return _observable("url", clean(planted_url))
    host = host_of(shop)
    return _address(host) if is_address(host) else _observable("domain-name", host)


def _address(ip: str) -> Json:
    return _observable("ipv6-addr" if ":" in ip else "ipv4-addr", ip)


def _observable(kind: str, value: str) -> Json:
    key = uuid.uuid5(_OBSERVABLES, json.dumps({"value": value}, separators=(",", ":")))
    return {"type": kind, "spec_version": "2.1", "id": f"{kind}--{key}", "value": value}


def _once(objects: Iterator[Json]) -> Iterator[Json]:
    """Two ports of a host, or two links, may give the same observable."""
    seen = set()
    for one in objects:
        if "value" in one:
            if one["id"] in seen:
                continue
            seen.add(one["id"])
        yield one
