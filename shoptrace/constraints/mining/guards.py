"""Why a shared value may say nothing about who runs the shops."""

import re
from collections.abc import Iterable
from functools import cache

from shoptrace.basics.hosts import owner_domain
from shoptrace.basics.reference_lists import Networks, ReferenceLists
from shoptrace.features.identifiers.accounts import ACCOUNT_KINDS
from shoptrace.features.identifiers.kinds import KINDS, base_kind
from shoptrace.features.identifiers.payees import PAYEE_KINDS
from shoptrace.pages.platforms import is_hosted
from shoptrace.pages.words import any_of, words
from shoptrace.records import Identifier

_DOMAIN_KINDS = {"domain", "image_host", *(name for name, kind in KINDS.items() if kind.names_shop)}
_SET_BY_PLATFORM = {"ip", "name_servers", "captcha", "stripe", "paypal"}
_SET_BY_PLATFORM |= {"favicon", "script_hash", "payment_host"}

_FILLER_ID = (
    r"^(?:ua-|g-|gt-|gtm-|aw-|pub-|pk_live_)?(?:0?12345|abcde|abc123|987654|(.)\1{3,}$)|"
    r"x{5}|0{7}|1234567"
)
_FILLER_PHONE = r"123456|234567|345678|456789|987654|876543|(\d)\1{6}|^\+1555"
_FILLER_PAYEE = r"1234567|9876543|(?i:x{5})|^[A-Z]*(?:\d\d)?(\d)\1+$"
_NOT_PUBLIC = Networks(
    [
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7"),
        *("127.0.0.0/8", "::1", "0.0.0.0", "::", "169.254.0.0/16", "fe80::/10"),
    ]
)


def objection(kind: str, value: str, lists: ReferenceLists) -> str:
    """Why this value links nobody, whoever holds it. Empty if it may."""
    kind = "email" if kind == "paypal_business" else kind
    if not value.strip():
        return "an empty value"
    if kind in _placeholders() and _placeholders()[kind].search(value):
        return "a placeholder"
    if value.replace(",", "") in lists.template_values:
        return "comes with a platform or a template"
    if value in lists.legitimate_values:
        return "also seen on legitimate sites"
    if kind == "ip":
        return _ip_objection(value, lists)
    if kind == "name_servers":
        return "a big provider's name servers" if lists.mass_name_servers.found_in(value) else ""
    if kind == "domain" and (value in lists.tenant_domains or value in lists.registries):
        return "a platform whose subdomains have different owners"
    domain = domain_in(kind, value)
    if domain in lists.seizure_domains or domain in lists.parking_domains:
        return "belongs to a seizure or parking service"
    if kind == "email" and domain in lists.free_mail:
        return ""
    if kind == "email" and owner_domain(domain) in lists.legitimate_values:
        return "an address at a firm or a body that unrelated sites name"
    if domain in lists.services:
        return "belongs to a service that anyone may use"
    return ""


@cache
def _placeholders() -> dict[str, re.Pattern[str]]:
    """For each kind of identifier, the sample values that templates come with."""
    said = words().placeholders
    roles = rf"(?:\b{any_of(said.roles)}\b ?)+"
    patterns = {
        "phone": _FILLER_PHONE,
        "email": rf"@(?:.*\.)?{any_of(said.mail_domains)}|^{any_of(said.mailboxes)}(?:@|\.com$)",
        "address": any_of(said.addresses),
        "registrant": rf"^(?:.{{1,2}}|[\d ]+|{any_of(said.names)}|{roles})$",
        **dict.fromkeys(
            PAYEE_KINDS, rf"^{any_of([*said.mailboxes, *said.handles])}$|{_FILLER_PAYEE}"
        ),
        **dict.fromkeys(ACCOUNT_KINDS, f"(?i){_FILLER_ID}|{any_of(said.ids)}"),
    }
    return {kind: re.compile(pattern) for kind, pattern in patterns.items()}


def domain_in(kind: str, value: str) -> str:
    """The host that a value names, if it names one."""
    kind = base_kind(kind)
    if kind in ("email", "paypal_business"):
        return value.partition("@")[2]
    return value.partition(":")[0] if kind in _DOMAIN_KINDS or kind == "matomo" else ""


def _ip_objection(ip: str, lists: ReferenceLists) -> str:
    if ip in lists.shared_addresses:
        return "an address of a CDN or a shop platform"
    if ip in lists.parking_addresses:
        return "an address of a parking service"
    return "not a public address" if ip in _NOT_PUBLIC else ""


def is_privacy_service(contact: Iterable[Identifier], lists: ReferenceLists) -> bool:
    """One telling field gives away the whole contact, with its phone and street."""
    return lists.privacy_services.found_in(" ".join(field.value for field in contact))


def is_set_by_platform(kind: str, platform: str) -> bool:
    return kind in _SET_BY_PLATFORM and is_hosted(platform)


def is_common_name(name: str, lists: ReferenceLists) -> bool:
    return lists.common_names.issuperset(name.split())
