"""Sites that have broken other crawlers, and the tricks by which shops hide."""

import gzip
import itertools
import threading
from collections.abc import Callable, Iterator
from functools import cache

from shoptrace.demo.server import FOREVER, Handler, Reply, Request

SHOP = "plain.example"
PRIVATE_NAME = "intranet.example"  # give it a private address in the server's records
HEADER_COLOUR = "#1040c0"
_POLICIES = {
    "/privacy": ("Privacy policy", "We keep your address only for as long as your order needs it."),
    "/shipping": ("Shipping", "Parcels leave our warehouse within two working days of payment."),
    "/contact": ("Contact us", "Write to our service desk, which answers within one working day."),
}
_ESSAY = "<p>" + "Notes from our allotment, on beans, slugs and the weather. " * 6 + "</p>"


def shop_page(title: str = "Outlet", head: str = "", body: str = "") -> str:
    cards = "".join(
        f"<li><a href='/item/{n}'>Boot {n}</a> <s>$200</s> $4{n}</li>" for n in range(6)
    )
    links = " ".join(f"<a href='{path}'>{label}</a>" for path, (label, _) in _POLICIES.items())
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body style='margin:0'>"
        f"<header style='height:150px;background:{HEADER_COLOUR};position:sticky;top:0'></header>"
        f"<h1>{title}</h1><ul>{cards}</ul><footer>{links}</footer>{body}</body></html>"
    )


def shop(head: str = "", body: str = "", **more: Reply) -> Handler:
    """A small shop. `more` answers other paths: `font=...` is served at /font."""

    def answer(request: Request) -> Reply:
        if response := more.get(request.path[1:]):
            return response
        if request.path in _POLICIES:
            label, text = _POLICIES[request.path]
            return Reply(f"<title>{label}</title><h1>{label}</h1><p>{text}</p>")
        if request.path == "/":
            return Reply(shop_page("Outlet", head, body))
        if request.path.startswith("/item/"):
            return Reply(shop_page("Boot", head, body))
        return Reply("Not found", 404)

    return answer


def always(body: str | bytes, status: int = 200, **headers: str) -> Handler:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda _: Reply(body, status, named)


def cloaked(is_wanted: Callable[[Request], bool], wanted: Handler) -> Handler:
    return lambda request: wanted(request) if is_wanted(request) else Reply(_ESSAY)


def redirect(location: str) -> Handler:
    return lambda _: Reply.redirect(location)


def encoded(title: str, encoding: str, *, in_header: bool) -> Handler:
    page = shop_page(title, "" if in_header else f"<meta charset='{encoding}'>")
    content_type = f"text/html; charset={encoding}" if in_header else "text/html"
    return lambda _: Reply(page.encode(encoding), content_type=content_type)


def _is_phone(request: Request) -> bool:
    return "Mobile" in request.headers["user-agent"]


def _script(code: str, page: str = "") -> Handler:
    return always(f"{page}<script>{code}</script>")


def _app(request: Request) -> Reply:
    """Every path gets the same shell, which asks for its content."""
    if "part" in request.query:
        return shop()(Request(f"https://{request.host}{request.query['part']}"))
    fill = "fetch('/?part=' + location.pathname).then(r => r.text()).then(t => app.innerHTML = t)"
    return Reply(f"<div id=app></div><script>{fill}</script>")


@cache
def _bomb() -> bytes:
    return gzip.compress(b"<p>" + b" " * (200 << 20), compresslevel=1)


def _endless() -> Iterator[bytes]:
    return itertools.repeat(b"<!--" + b"x" * 100_000 + b"-->")


def _huge_image() -> Reply:
    """A GIF of a few bytes that claims 900 megapixels."""
    size = (30_000).to_bytes(2, "little") * 2
    frame = b",\0\0\0\0" + size + b"\0\2\2D\1\0;"
    return Reply(b"GIF89a" + size + b"\x80\0\0" + bytes(6) + frame, content_type="image/gif")


def _lazy_image() -> Handler:
    """It comes late. A script holds the page until it is asked for, however slow the machine."""
    place = "width=99 height=99 style='position:fixed;top:700px;left:0'"
    red = "<svg xmlns='http://www.w3.org/2000/svg' style='background:red'/>"
    site = shop(
        body=f"<img src=/image loading=lazy {place}><script src=/script></script>",
        image=Reply(red, content_type="image/svg+xml", delay=0.6),
        script=Reply("", content_type="text/javascript"),
    )
    asked = threading.Event()

    def answer(request: Request) -> Reply:
        if request.path == "/image":
            asked.set()
        elif request.path == "/script":
            asked.wait(60)
        return site(request)

    return answer


def hostile_sites() -> dict[str, Handler]:
    """Each site under a name that says what it does. The doorways lead to `SHOP`."""
    there = f"https://{SHOP}/"
    never = Reply(delay=FOREVER)
    frame = "<iframe src='{}' style='position:fixed;inset:0;width:100%;height:100%'></iframe>"
    backdrop = "<div style='position:fixed;inset:0;background:#000a;z-index:9'>10% off!</div>"
    font = "<style>@font-face{font-family:F;src:url(/font)}body{font-family:F}</style>"
    fade = (
        "let start; requestAnimationFrame(function step(now) { start ??= now;"
        "document.body.style.opacity = Math.min(1, (now - start) / 1200);"
        "requestAnimationFrame(step) })"
    )
    sites = {
        "plain": shop(),
        "http-door": redirect(there),
        "meta-door": always(f"<meta http-equiv=refresh content='0;url={there}'>"),
        "slow-meta-door": always(f"<meta http-equiv=refresh content='8;url={there}'>{_ESSAY}"),
        "header-door": always(_ESSAY, Refresh=f"1;url={there}"),
        "script-door": _script(f"location.replace('{there}')"),
        "slow-script-door": _script(f"setTimeout(() => location = '{there}', 7000)", shop_page()),
        "frame-door": always(_ESSAY + frame.format(there)),
        "chain-door": redirect("http://script-door.example/next"),
        "item-door": redirect(f"{there}item/1"),
        "referrer-door": cloaked(
            lambda r: "google" in r.headers.get("referer", ""), redirect(there)
        ),
        "script-referrer-door": _script(
            f"if (document.referrer.includes('google')) location = '{there}'", _ESSAY
        ),
        "phone-door": cloaked(_is_phone, redirect(there)),
        "script-phone-door": _script(
            f"if (/Android/.test(navigator.userAgent)) location = '{there}'", _ESSAY
        ),
        "shop-phone-door": lambda r: (redirect(there) if _is_phone(r) else shop())(r),
        "hidden-shy-door": _script(
            f"if (!document.hidden && outerWidth) location = '{there}'", _ESSAY
        ),
        "direct-only": cloaked(lambda r: "google" not in r.headers.get("referer", ""), shop()),
        "no-robots": cloaked(lambda r: "Headless" not in str(r.headers), shop()),
        "dead-end-door": redirect("https://gone.example/"),
        "file-door": redirect("file:///no/such/file"),
        "private-door": redirect(f"http://{PRIVATE_NAME}/"),
        "http-loop": lambda r: Reply.redirect(f"/{len(r.path)}{r.path}"),
        "script-loop": _script("location = '/' + Math.random()"),
        "gb18030": encoded("专卖店", "gb18030", in_header=False),
        "shift-jis": encoded("激安通販", "shift_jis", in_header=True),
        "cp1252": encoded("Soldes d’été", "cp1252", in_header=False),
        "stuck-font": shop(font, font=never),
        "stuck-image": shop(body="<img src=/image>", image=never),
        "stuck-script": shop("<script src=/script></script>", script=never),
        "stuck-style": shop("<link rel=stylesheet href=/style>", style=never),
        "stuck-policy": shop(privacy=never),
        "alert": shop("<script>alert(1); confirm(2); onbeforeunload = () => 'Stay!'</script>"),
        "pop-up": shop(body="<script>for (let n = 0; n < 50; n++) open('/item/' + n)</script>"),
        "lazy-image": _lazy_image(),
        "fade-in": shop("<style>@keyframes a{from{opacity:0}}header{animation:a 1.9s}</style>"),
        "script-fade-in": shop(body=f"<script>{fade}</script>"),
        "tab-crash": shop(body="<script>'x'.repeat(2**28).split('')</script>"),
        "overlay": shop(body=backdrop),
        "consent-frame": shop(body=frame.format("/consent"), consent=Reply("Accept cookies?")),
        "app": _app,
        "app-door": redirect("https://app.example/"),
        "soft-404": always(shop_page()),
        "offers-download": shop(
            body="<script>setTimeout(() => location = '/file', 3000)</script>",
            file=Reply(b"PK", content_type="application/zip"),
        ),
        "download": always(b"PK", Content_Disposition="attachment; filename=a.zip"),
        "empty": always(""),
        "empty-error": always("", 500),
        "challenge": always("<title>Just a moment...</title>", 403, cf_mitigated="challenge"),
        "garbage": lambda _: Reply(b"", raw=True),
        "silent": lambda _: never,
        "never-ends": lambda _: Reply([shop_page().encode(), FOREVER]),
        "endless": lambda _: Reply(_endless()),
        "bomb": lambda _: Reply(_bomb(), headers={"Content-Encoding": "gzip"}),
        "huge-dom": shop(
            body="<script>document.head.innerHTML += '<meta>'.repeat(150000)</script>"
        ),
        "huge-image": shop(body="<img src=/image>", image=_huge_image()),
        "heavy": shop(
            body="<script src=/script></script>",
            script=Reply(_endless(), content_type="text/javascript"),
        ),
        "busy-loop": shop(body="<script>for (;;);</script>"),
        "tampering": shop(
            body="<script>JSON.stringify = Document.prototype.elementsFromPoint = null</script>"
        ),
    }
    return {f"{name}.example": site for name, site in sites.items()}
