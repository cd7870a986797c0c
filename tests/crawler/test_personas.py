import zoneinfo

import phonenumbers
import pytest

from shoptrace.crawler.personas import page_headers, time_zone
from shoptrace.discovery.queries import Query
from shoptrace.records import Persona


def test_every_country_has_a_time_zone_that_exists():
    zones = {time_zone(f"en-{country}") for country in phonenumbers.SUPPORTED_REGIONS}
    assert len(zones) > 100 and zones <= zoneinfo.available_timezones()
    assert {time_zone(one) for one in ("de", "es-419", "zh-Hant", "en-XX")} == {"UTC"}


@pytest.mark.parametrize(
    ("country", "language", "locale"),
    [("us", "en", "en-US"), ("ch", "fr", "fr-CH"), ("dk", "en", "da-DK"), ("ca", "en", "en-CA")],
)
def test_a_search_names_a_buyers_locale(country, language, locale):
    assert Query("cheap Velmora", "Velmora", country, language).locale == locale


@pytest.mark.parametrize(
    ("referrer", "relation"),
    [
        ("", "none"),
        ("https://www.google.com/", "cross-site"),
        ("https://www.boots.com/", "same-site"),
        ("https://boots.com/cart", "same-origin"),
    ],
)
def test_a_plain_request_agrees_with_its_referrer(referrer, relation):
    headers = page_headers(Persona.PHONE, "156.0", "de-DE", "https://boots.com/", referrer, {})
    assert (headers["Sec-Fetch-Site"], headers["Sec-CH-UA-Mobile"]) == (relation, "?1")
