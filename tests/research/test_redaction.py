import random
from html import unescape

import pytest

from shoptrace.basics.reference_lists import load_lists
from shoptrace.constraints.mining.guards import is_common_name, objection
from shoptrace.features.identifiers.contacts import page_contacts
from shoptrace.features.identifiers.normalise import phone_number
from shoptrace.pages.parsed import ParsedPage
from shoptrace.records import Page
from shoptrace.research.pseudonyms import Pseudonyms
from shoptrace.research.redaction import Redactor, declared_phones
from shoptrace.research.unescaping import Unescaped

EMAIL, PHONE = "wang.lei88@163.com", "+493090182731"
KNOWN = [
    ("phone", PHONE),
    ("phone", "+12125557319"),
    ("registrant", "jurgen grossmann"),
    ("registrant", "private"),
    ("registrant", "ss ss"),
    ("registrant", "王小明"),
    ("address", "14 n harbour rd, 90210"),
    ("address", "lindenstr 12a, 10115"),
]


def protected(text, key=0x5A):
    return bytes([key, *(byte ^ key for byte in text.encode())]).hex()


def contacts(markup):
    page = ParsedPage(Page("https://a.de/", f"<body>{markup}".encode()))
    return set(page_contacts(page, "DE"))


@pytest.fixture(scope="module")
def pseudonyms():
    made = Pseudonyms(b"key", load_lists())
    for kind, value in KNOWN:
        made.learn(kind, value)
    return made


@pytest.fixture(scope="module")
def redact(pseudonyms):
    return Redactor(pseudonyms)


@pytest.mark.parametrize(
    "markup",
    [
        "Write to Wang.Lei88@163.COM.",
        "<a href='mailto:wang.lei88%40163.com?subject=Hi'>Mail</a>",
        "".join(f"&#{ord(letter)};" for letter in EMAIL),
        "".join(f"&#x{ord(letter):x}" for letter in "wang.") + "&#108;ei88&commat;163.com",
        "wang.lei88 [at] 163 (dot) com",
        f'<span data-cfemail="{protected(EMAIL)}">[email protected]</span>',
        f'<a href="/cdn-cgi/l/email-protection#{protected(EMAIL + "?subject=x")}">Mail</a>',
        "Tel. 030/901 827-31",
        "+49 (0)30 9018&nbsp;2731",
        "<a href='tel:%2B49%2030%2090182731'>Call</a>",
        "<a href='https://wa.me/493090182731'>Chat</a>",
        "<a href='https://api.whatsapp.com/send?phone=00493090182731'>Chat</a>",
        "(212) 555-7319",
        "14 North Harbour Road, Beverly Hills, CA 90210",
        "<p>14 N. Harbour Rd.</p><p>CA 90210</p>",
        "Lindenstraße 12a<br>10115 Berlin",
        "Linden Str. 12A, 10115 Berlin",
        "<a href='https://maps.app.goo.gl/Ab3dEf6hIj9'>Map</a>",
        "<a href='https://maps.google.com/?cid=1234509876543210'>Map</a>",
        "<iframe src='https://www.google.com/maps/embed?pb=!1s0x47a:0xa1b2c3d4e5f60718'></iframe>",
    ],
)
def test_the_same_pseudonym_is_read_from_every_spelling(pseudonyms, redact, markup):
    [(kind, value)] = contacts(markup)
    assert contacts(redact(markup)) == {(kind, pseudonyms.of(kind, value))} != {(kind, value)}


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (r'{"text": "Mail:\nwang.lei88\u0040163.com"}', "lei88"),
        ("/login?next=%2F%3Fu%3Dwang.lei88%2540163.com", "lei88"),
        ("wang.lei88<span>@</span>163.com", "lei88"),
        ("<b>030</b> 9018<wbr>2731", "2731"),
        ("0\u20603\u2060090182731", "2731"),
        ('"telephone":"+49-30-90182731"', "2731"),
        ("Inhaber: J&uuml;rgen Großmann", "mann"),
        ("JURGEN\n GROSSMANN", "MANN"),
        ("店长王小明欢迎你", "王小明"),
        ("?q=14+North+Harbour+Road", "Harbour"),
        ("maps/@52.5200066,13.404954,17z", "00066"),
    ],
)
def test_what_extraction_does_not_read_is_replaced_too(redact, text, secret):
    assert secret in text
    assert secret not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "logo@2x.png jquery@3.6.0/a.js theme@2.min.css follow us @luxo.bags",
        "order 773090182731, 30901827319",
        "https://3090182731.example/ https://jurgen-grossmann.example/",
        "a private class",
        "abuse@registrar.net &amp; 100%25 \\u00e9 \\ud83d",
    ],
)
def test_other_text_stays_as_it_is(redact, text):
    assert redact(text) == text


def test_an_edit_lands_on_the_text_as_it_was_written():
    rng = random.Random(0)
    for _ in range(100):
        parts = rng.choices(["a", "é", "&#98;", "&lt;", "%41", "%C3%A9", "\\u0043", "&#x44;"], k=12)
        start, end = sorted(rng.sample(range(13), 2))
        view = Unescaped("".join(parts))
        assert len(view.plain) == len(view.folded) == 12
        assert view.edited([(start, end, "!")]) == "".join([*parts[:start], "!", *parts[end:]])


def test_phones_are_learnt_from_scripts():
    script = unescape('{"telephone": "(030) 555 0199", "n": a+12345678} Ring +44 20 7946 0958')
    assert list(declared_phones(Unescaped(script))) == ["(030) 555 0199", "+442079460958"]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("email", "john.doe@gmail.com"),
        ("email", "you@example.com"),
        ("phone", "+49301234567"),
        ("phone", "+15553019284"),
        ("address", "123 main st, 10001"),
        ("registrant", "john doe"),
    ],
)
def test_a_placeholder_stays_one(pseudonyms, kind, value):
    pseudonyms.learn(kind, value)
    assert objection(kind, pseudonyms.of(kind, value), load_lists()) == "a placeholder"


def test_names(pseudonyms):
    assert pseudonyms.name("Domains By Proxy, LLC") == "Domains By Proxy, LLC"
    assert pseudonyms.name("Wang Wei") != "wang wei"
    assert is_common_name(pseudonyms.name("Wang Wei"), load_lists())
    assert not is_common_name(pseudonyms.name("Jürgen Großmann"), load_lists())


def test_many_numbers_stay_apart_valid_and_linking():
    rng, lists = random.Random(0), load_lists()
    numbers = {f"+1212{rng.randrange(2_000_000, 2_003_000)}" for _ in range(1000)}
    numbers = sorted(number for number in numbers if not objection("phone", number, lists))
    made = Pseudonyms(b"key", lists)
    for number in numbers:
        made.learn("phone", number)
    new = {made.of("phone", number) for number in numbers}
    assert len(new) == len(numbers) > 500
    assert new.isdisjoint(numbers)
    assert all(phone_number(n[2:], "US") == n and not objection("phone", n, lists) for n in new)


def test_another_key_gives_other_pseudonyms(pseudonyms):
    assert Pseudonyms(b"key", load_lists()).email(EMAIL) == pseudonyms.email(EMAIL)
    assert Pseudonyms(b"other", load_lists()).email(EMAIL) != pseudonyms.email(EMAIL)


@pytest.mark.parametrize("role", ["dpo", "datenschutzbeauftragt", "dataskyddsombud", "privacy"])
def test_a_mailbox_keeps_its_role_in_any_language(role):
    new = Pseudonyms(b"key", load_lists()).email(f"{role}.lindqvist@vaskor.se")
    assert new.startswith(f"{role}.")
    assert "lindqvist" not in new


@pytest.mark.parametrize("written", ["wang (dot) lei88 [ at ] 163.com", "wang.lei88_at_163.com"])
def test_a_disguised_mailbox_is_replaced_whole(pseudonyms, written):
    redacted = Redactor(pseudonyms)(f"Mail: {written}")
    assert "wang" not in redacted and "lei88" not in redacted
