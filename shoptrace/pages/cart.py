"""The way to a shop's checkout: the button that adds to the cart, the cart, and the checkout."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from shoptrace.basics.hosts import page_of, site_of
from shoptrace.basics.text import split_camel_case, unaccented
from shoptrace.pages.controls import label_of, label_pattern, labelled_links, target_of
from shoptrace.pages.link_targets import written_target
from shoptrace.pages.parsed import ParsedPage, once_a_page
from shoptrace.pages.platforms import policy_paths
from shoptrace.pages.selling import is_cart_link
from shoptrace.pages.words import Entries, words
from shoptrace.records import PageKind

_BUTTONS = "button, input:is([type=submit], [type=image], [type=button]), [role=button], [onclick]"
_CONTROLS = f"{_BUTTONS}, a, :is(div, span):is([class*=btn i], [class*=button i], [class*=add i])"
_ENTRY_FIELDS = "input:not([type=hidden], [type=submit], [type=search], [type=checkbox]), select"
_ADDS = re.compile(r"add.{0,9}(?:cart|basket|bag)|(?:cart|basket).{0,2}add|add_product|in_cart")
_OTHER_LISTS = re.compile(r"wish|favou?rit|compare|notif")
_USUAL_PATHS = {PageKind.CART: ("/cart",), PageKind.CHECKOUT: ("/checkout", "/checkout/")}
_MOST_CONTROLS = 3000
_TRIED = 2
_FIELDS_OF_A_CHECKOUT = 3


class Control(NamedTuple):
    """Enough of a button to find it again in the browser."""

    tag: str
    attributes: dict[str, str]
    text: str


@once_a_page
def add_controls(page: ParsedPage) -> list[Control]:
    """The buttons that put goods in the cart, the page's own product's first."""
    said, scored, headed = words().cart, [], False
    adding = label_pattern(said.add)
    nodes = page.visible.css(f"h1, {_CONTROLS}")[:_MOST_CONTROLS]
    for position, node in enumerate(dict.fromkeys(nodes)):
        if node.tag == "h1":
            headed = True
            continue
        label, markup = label_of(node), _markup_of(node)
        is_labelled = bool(adding.search(label))
        if not is_labelled and not (_ADDS.search(markup) and _is_button_or_link(node)):
            continue
        if not _says(said.order, label) and (is_labelled or not _OTHER_LISTS.search(markup)):
            # A product's own button follows its heading, and comes before those of other goods.
            is_real = node.tag in ("button", "input", "a")
            scored.append(((not headed, not is_real, not is_labelled, position), node))
    return [_control(node) for _, node in sorted(scored, key=lambda one: one[0])[:5]]


def checkout_buttons(cart: ParsedPage) -> list[Control]:
    """The buttons of a cart that lead on, for those whose target only a script knows."""
    said = words().cart
    nodes = dict.fromkeys(cart.visible.css(_CONTROLS)[:_MOST_CONTROLS])
    labelled = ((node, label_of(node)) for node in nodes)
    leading = [
        n for n, text in labelled if _says(said.checkout, text) and not _says(said.order, text)
    ]
    return [_control(node) for node in leading[::-1][:5]]


def is_buying_label(label: str) -> bool:
    """Does it say that its link or button adds to the cart, or orders?"""
    return _says(words().cart.add + words().cart.order, label)


def step_urls(page: ParsedPage, step: PageKind) -> list[str]:
    """Where the cart or the checkout may be, by the page's links and forms."""
    said = words().cart
    naming = label_pattern(said.names if step is PageKind.CART else said.checkout)
    scored: dict[str, int] = {}
    links = dict.fromkeys(labelled_links(page))
    for href, label in (*links, *_button_targets(page)):
        is_labelled = bool(naming.search(label)) and not is_buying_label(label)
        if _says(said.order, label) or not (is_labelled or is_cart_link(href)):
            continue
        url = target_of(page, href)
        named = step_named_by(url) if site_of(url) else None
        is_own = site_of(url) == site_of(page.page.url)
        # A link says what it likes, so only its address can tell that it leads to the checkout.
        is_cart = step is PageKind.CART and is_own and not named and (href, label) in links
        if url != page.page.url and (named is step or is_cart) and (is_own or is_labelled):
            scored[url] = max(scored.get(url, 0), is_labelled + 2 * (named is step))
    return sorted(scored, key=lambda url: -scored[url])


def usual_urls(home: ParsedPage, step: PageKind) -> list[str]:
    """Where the shop's platform, or else most software, has the cart or the checkout."""
    paths = policy_paths(home.tree.raw_html, step) or _USUAL_PATHS[step]
    return [target_of(home, path) for path in paths[:_TRIED]]


def step_named_by(url: str) -> PageKind | None:
    """The last word decides: many platforms keep the cart at checkout/cart."""
    path, _, query = page_of(url).partition("?")
    steps = _step_words()
    for part in (path, query):
        if named := [steps[word] for word in code_words(part) if word in steps]:
            return named[-1]
    return None


def code_words(text: str) -> list[str]:
    """The words of a path or a name, also those that are written together as in addToCart."""
    return re.findall("[a-z]+", unaccented(split_camel_case(unquote(text))))


def says_cart_is_empty(page: ParsedPage, home: ParsedPage) -> bool:
    """Every page may have a hidden drawer that says so, so the home page's lines do not count."""
    return any(
        _says(words().cart.empty, unaccented(line[:200])) for line in page.lines - home.lines
    )


def asks_for_buyer(page: ParsedPage, home: ParsedPage) -> bool:
    """Has it a form to fill in, beyond the search box and whatever else every page has?"""
    fields = len(page.visible.css(_ENTRY_FIELDS)) - len(home.visible.css(_ENTRY_FIELDS))
    return fields >= _FIELDS_OF_A_CHECKOUT


def _is_button_or_link(node: LexborNode) -> bool:
    return node.tag == "a" or (node.tag != "div" and node.css_matches(_BUTTONS))


def _button_targets(page: ParsedPage) -> Iterator[tuple[str, str]]:
    for node in page.visible.css(_BUTTONS)[:_MOST_CONTROLS]:
        if target := written_target(node) or node.attrs.get("data-href") or _action_of(node):
            yield target, label_of(node)


def _action_of(button: LexborNode) -> str:
    """The address to which a button submits its form."""
    node = button.parent if button.attrs.get("type") != "button" else None
    while node and node.tag != "form":
        node = node.parent
    return button.attrs.get("formaction") or (node and node.attrs.get("action")) or ""


def _markup_of(node: LexborNode) -> str:
    named = (f"{name}={value}" for name, value in node.attributes.items() if name != "style")
    action = _action_of(node) if node.tag in ("button", "input") else ""
    is_submit = node.attrs.get("type") in ("submit", "image")
    return f"{' '.join(named)[:600]} {action if is_submit else ''}".lower()


def _control(node: LexborNode) -> Control:
    kept = ("id", "name", "class", "href", "onclick", "type", "src")
    attributes = {name: value for name in kept if (value := node.attrs.get(name))}
    return Control(node.tag or "", attributes, "".join(node.text().split())[:12])


def _says(stems: Entries, label: str) -> bool:
    return bool(label_pattern(stems).search(label))


@cache
def _step_words() -> dict[str, PageKind]:
    carts = (*words().links.cart, *words().links.lone_cart)
    checkouts = words().cart.checkout_paths
    return dict.fromkeys(carts, PageKind.CART) | dict.fromkeys(checkouts, PageKind.CHECKOUT)
