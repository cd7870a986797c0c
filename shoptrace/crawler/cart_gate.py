"""What may leave the browser on the way to the checkout.

A button does whatever the shop likes, so the rule is about requests. Only one may change anything,
and it has to be recognisable as putting goods in the cart.
"""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote_plus, urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Request, Route

from shoptrace.basics.file_types import STATIC_FILES
from shoptrace.basics.hosts import owner_of, site_of
from shoptrace.basics.known_hosts import known_hosts
from shoptrace.pages.cart import code_words, step_named_by
from shoptrace.pages.words import words
from shoptrace.records import PageKind

# A field and the start of its value: in a form of parts, in JSON, and in a query.
_FIELD = re.compile(
    r'name="([^"]{1,80})"\s{1,4}(\S{0,200})|"([^"]{1,80})" ?: ?"?([^",{\[]{0,200})'
    r"|(?:^|&)([^&=\s]{1,120})=([^&]{0,200})"
)
_COMMAND = re.compile(r"[A-Za-z_/.|-]{3,32}")  # a value such as add_product, unlike a token
_LONGEST_BODY = 20_000
_ORDERS = frozenset(("order", "orders", "pay", "payment"))
_ACTIVE = ("document", "xhr", "fetch")
# Unlike a section, as in /buy/boots.
_BUYS = re.compile(r"(?i)/(?:buy|purchase)(?:.?(?:it.?)?now\b|(?:\.php)?(?:/\d+)?/?$)")
_EDITS = frozenset(("remove", "delete", "clear", "create", "submit", "buy", "new"))
_CLOSINGS = frozenset(("save", "send", "done"))  # of an order, though a cart is saved too
# Those of WooCommerce, for a product with many variants, and of PrestaShop.
_VARIANT_QUESTIONS = ({"get", "variation"}, {"refresh"})
_FILLERS = frozenset(("to", "now", "it", "my", "php", "html", "htm", "aspx"))


@dataclass(frozen=True, slots=True)
class _RequestWords:
    """What a request says."""

    fields: frozenset[str]  # in the names of its fields
    commands: frozenset[str]  # in its path, and in values that may name an action

    @classmethod
    def of(cls, url: str, body: str = "", page_url: str = "") -> "_RequestWords":
        parts = urlsplit(url)
        found = [*_FIELD.finditer(parts.query), *_FIELD.finditer(body)]
        pairs = [[unquote_plus(g) for g in one.groups() if g is not None] for one in found]
        commands = [parts.path, *(value for _, value in pairs if _COMMAND.fullmatch(value))]
        # The product's own path is made of its name, which may hold any word.
        own_path = urlsplit(page_url).path
        commands = [one for one in commands if one != own_path] + _bare_words(parts.query)
        fields = code_words(" ".join(name for name, _ in pairs))
        return cls(frozenset(fields), frozenset(code_words(" ".join(commands))))

    @property
    def all(self) -> frozenset[str]:
        return self.fields | self.commands

    @property
    def commits(self) -> bool:
        said = words().requests
        return not (self.all.isdisjoint(said.committing) and self.fields.isdisjoint(said.buyer))


def _bare_words(query: str) -> list[str]:
    return [part for part in query.split("&") if "=" not in part]


def adds_to_cart(url: str, body: str, product_url: str) -> bool:
    """Does this request put goods in the shop's cart, and show no sign of doing more?"""
    if owner_of(url) != owner_of(product_url) or len(body) > _LONGEST_BODY:
        return False
    said, sent = words().requests, _RequestWords.of(url, body, product_url)
    if sent.commits or sent.all & _ORDERS:
        return False
    has_goods, has_quantity = (not sent.fields.isdisjoint(w) for w in (said.goods, said.quantity))
    is_to_product = urlsplit(url).path == urlsplit(product_url).path
    step = step_named_by(f"/?{urlsplit(url).query}" if is_to_product else url)
    says_add = not sent.all.isdisjoint(said.adding)
    if step is PageKind.CART:
        return says_add or has_goods or bool(body and sent.fields and not sent.all & _EDITS)
    if step is PageKind.CHECKOUT:  # Shopware keeps its cart at checkout/line-item
        return says_add and has_quantity and "item" in sent.commands
    if says_add:
        return has_quantity or (has_goods and is_to_product)
    return is_to_product and has_goods and has_quantity and not sent.commands & _EDITS


def acts(url: str) -> bool:
    """Does a link ask for more than a page?

    A product's name may hold any word, so a part of the path counts only if it says nothing else.
    """
    said, sent = words().requests, _RequestWords.of(url, page_url=url)
    verbs = {*said.adding, "buy", "remove"}
    if sent.commits or not sent.all.isdisjoint(verbs):
        return True
    path = urlsplit(url).path
    parts = [set(code_words(part)) - _FILLERS for part in path.split("/")]
    objects = {*_ORDERS, *said.goods, *words().links.cart, *words().links.lone_cart}
    verbs |= {*said.committing, *_EDITS, *_CLOSINGS}
    commands = {word for part in parts if part <= verbs | objects for word in part & verbs}
    is_of_step = bool(commands) and step_named_by(url.partition("?")[0]) is not None
    return is_of_step or not commands.isdisjoint(said.adding) or bool(_BUYS.search(path))


def may_order(url: str, body: str) -> bool:
    """Does a form or a script's request speak of the cart, an order, a login or a person?"""
    said, sent = words().requests, _RequestWords.of(url, body[:_LONGEST_BODY])
    buying = {*_ORDERS, *said.adding, *said.quantity}
    return sent.commits or bool(sent.all & buying) or step_named_by(url) is not None


def asks_for_variant(url: str, body: str, product_url: str) -> bool:
    """Does it only ask the shop what a chosen size costs, and whether it is in stock?"""
    sent = _RequestWords.of(url, body[:_LONGEST_BODY], product_url)
    edits = {*_ORDERS, *_EDITS, *_CLOSINGS, *words().requests.adding}
    is_question = any(question <= sent.commands for question in _VARIANT_QUESTIONS)
    is_own = owner_of(url) == owner_of(product_url)
    return is_own and is_question and not (sent.commits or sent.all & edits or step_named_by(url))


def only_shows(url: str) -> bool:
    """Is this the address of a page that shows something, with no word of an action in it?"""
    if not site_of(url) or owner_of(url) in known_hosts().payment:
        return False
    said, sent = words().requests, _RequestWords.of(url)
    names_goods = not sent.fields.isdisjoint({*said.quantity, *said.goods} - {"id"})
    edits = sent.all & {*said.adding, *_EDITS, *_CLOSINGS}
    return not (sent.commits or names_goods or edits)


async def refuse_orders(route: Route) -> None:
    """For a click that is meant only to lead past a splash page."""
    request = route.request
    if request.method == "GET":
        is_refused = not _is_static(request) and acts(request.url)
    else:
        is_refused = may_order(request.url, _body_of(request))
    with suppress(PlaywrightError):  # the page has gone
        await (route.abort("aborted") if is_refused else route.fallback())


class CartGate:
    """Decides on each request of a browser context. What it stops never reaches the proxy."""

    def __init__(self) -> None:
        self._product_url = ""
        self._page_url = ""
        self.addition: asyncio.Future[Request] = asyncio.get_running_loop().create_future()

    def expect_addition(self, product_url: str) -> None:
        self._product_url = product_url

    def expect_page(self, url: str) -> None:
        """From now on, pages may only be read."""
        self._product_url, self._page_url = "", url

    async def decide(self, route: Route) -> None:
        with suppress(PlaywrightError):  # the page has gone
            if self._lets_through(route.request):
                await route.continue_()
            else:  # an aborted navigation leaves the page, where a failed one would replace it
                await route.abort("aborted")

    def _lets_through(self, request: Request) -> bool:
        url, is_get = request.url, request.method == "GET"
        if is_get and _is_static(request):
            return True
        if self._product_url:
            stays = not request.is_navigation_request()
            if stays and asks_for_variant(url, _body_of(request), self._product_url):
                return True
            is_cart = stays and step_named_by(url) is PageKind.CART
            return self._takes_as_addition(request) or (is_get and is_cart and only_shows(url))
        # Forms are sent by navigating, so a page goes on only to one that is named like a step.
        is_step = url == self._page_url or step_named_by(url) is not None
        is_part = not request.is_navigation_request() or _is_embedded(request)
        return is_get and only_shows(url) and (is_step or is_part)

    def _takes_as_addition(self, request: Request) -> bool:
        body = _body_of(request)
        may_add = not self.addition.done() and request.resource_type in _ACTIVE
        if is_addition := may_add and adds_to_cart(request.url, body, self._product_url):
            self.addition.set_result(request)
        return is_addition


def _body_of(request: Request) -> str:
    return (request.post_data_buffer or b"").decode(errors="replace")


def _is_static(request: Request) -> bool:
    is_processors = (
        request.resource_type == "script" and owner_of(request.url) in known_hosts().payment
    )
    is_file = urlsplit(request.url).path.lower().endswith(STATIC_FILES)
    return is_processors or (request.resource_type not in _ACTIVE and bool(is_file))


def _is_embedded(request: Request) -> bool:
    with suppress(PlaywrightError):  # a new window's first request has no frame yet
        return request.frame.parent_frame is not None
    return False
