"""How each kind of visitor presents itself to a site."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from phonenumbers import example_number
from phonenumbers.timezone import UNKNOWN_TIMEZONE, time_zones_for_number

from shoptrace.basics.hosts import owner_of
from shoptrace.records import Persona

CHROME_VERSION = "156"  # that requests name when no browser has been started
ROBOTS_NAME = "shoptrace"  # whose rules in robots.txt are ours


def emulation(persona: Persona, chrome_version: str, locale: str) -> dict[str, dict[str, Any]]:
    """The DevTools commands that make a tab this visitor's."""
    phone = persona is Persona.PHONE
    width, height = (412, 915) if phone else (1280, 800)
    return {
        "Emulation.setUserAgentOverride": {
            "userAgent": user_agent(persona, chrome_version),
            "userAgentMetadata": _client_hints(persona, chrome_version),
            "acceptLanguage": ",".join(_languages(locale)),
            "platform": "Linux armv81" if phone else "Win32",
        },
        "Emulation.setDeviceMetricsOverride": {
            "width": width,
            "height": height,
            "screenWidth": width,
            "screenHeight": height,
            "deviceScaleFactor": 1,
            "mobile": phone,
        },
        "Emulation.setTouchEmulationEnabled": {"enabled": phone},
        "Emulation.setLocaleOverride": {"locale": locale},
        "Emulation.setTimezoneOverride": {"timezoneId": time_zone(locale)},
    }


def page_headers(
    persona: Persona,
    chrome_version: str,
    locale: str,
    url: str,
    referrer: str,
    cookies: Mapping[str, str],
) -> dict[str, str]:
    """What this visitor's browser sends for a page, for a request that is made without it."""
    headers = {
        "User-Agent": user_agent(persona, chrome_version),
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Language": ",".join(_languages(locale)) + (";q=0.9" if "-" in locale else ""),
        "Upgrade-Insecure-Requests": "1",
        "Referer": referrer,
        "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
    }
    headers = {name: value for name, value in headers.items() if value}
    if not url.startswith("https:"):
        return headers
    hints = _client_hints(persona, chrome_version)
    relation = "same-site" if owner_of(referrer) == owner_of(url) else "cross-site"
    if referrer.split("/")[:3] == url.split("/")[:3]:
        relation = "same-origin"
    return headers | {
        "Sec-CH-UA": ", ".join('"{brand}";v="{version}"'.format(**one) for one in hints["brands"]),
        "Sec-CH-UA-Mobile": f"?{hints['mobile']:d}",
        "Sec-CH-UA-Platform": f'"{hints["platform"]}"',
        "Sec-Fetch-Site": relation if referrer else "none",
        "Sec-Fetch-Mode": "navigate",
        "Sec-Fetch-User": "?1",
        "Sec-Fetch-Dest": "document",
    }


@cache
def time_zone(locale: str) -> str:
    """That of the locale's country, by its sample phone number, which is mostly a big city's."""
    numbers = filter(None, map(example_number, locale.upper().split("-")[1:]))
    zones = [zone for number in numbers for zone in time_zones_for_number(number)]
    return next((zone for zone in zones if zone != UNKNOWN_TIMEZONE), "UTC")


def _languages(locale: str) -> list[str]:
    return list(dict.fromkeys([locale, locale.partition("-")[0]]))


def user_agent(persona: Persona, chrome_version: str) -> str:
    """As Chrome writes it: all but the major version is frozen."""
    phone, major = persona is Persona.PHONE, chrome_version.partition(".")[0]
    return (
        f"Mozilla/5.0 ({'Linux; Android 10; K' if phone else 'Windows NT 10.0; Win64; x64'}) "
        f"AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{major}.0.0.0 "
        f"{'Mobile ' if phone else ''}Safari/537.36"
    )


def _client_hints(persona: Persona, chrome_version: str) -> dict[str, Any]:
    """DevTools' `UserAgentMetadata`. Chromium's own names the brand "HeadlessChrome"."""
    phone, major = persona is Persona.PHONE, chrome_version.partition(".")[0]

    def brands(version: str) -> list[dict[str, str]]:
        return [{"brand": name, "version": version} for name in ("Chromium", "Google Chrome")]

    return {
        "brands": [*brands(major), {"brand": "Not:A-Brand", "version": "8"}],
        "fullVersionList": brands(chrome_version),
        "platform": "Android" if phone else "Windows",
        "platformVersion": "10.0.0",
        "architecture": "" if phone else "x86",
        "model": "",
        "mobile": phone,
    }
