"""Turns what a page found into HTML or, under /api, into JSON."""

import json
from collections.abc import Iterable
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from shoptrace.analyst.templating import templates_of
from shoptrace.analyst.wording import ending, how_swept, program_effect
from shoptrace.basics.display import plain
from shoptrace.features.identifiers.kinds import analysts_kind
from shoptrace.records import SearchKind, State
from shoptrace.tracking.analyst_values import RECORDABLE_KINDS
from shoptrace.web.bidi import isolate_directions
from shoptrace.workspace.decisions import VERDICTS
from shoptrace.workspace.programs import Status
from shoptrace.workspace.shops import Role, Takedown


def url(path: str, *parts: object, **query: object) -> str:
    """A path of the workbench. Empty parameters are left out."""
    given = urlencode({name: value for name, value in query.items() if value})
    return "/".join([path, *(quote(str(part), "") for part in parts)]) + (given and f"?{given}")


def _words(values: Iterable[str], most: int) -> str:
    listed = list(values)
    return ", ".join(listed[:most]) + (f" +{len(listed) - most}" if listed[most:] else "")


def _as_sentence(text: str) -> str:
    """A shop's name keeps its small letter."""
    starts_with_word = text.partition(" ")[0].isalpha()
    capital = text[:1].upper() if starts_with_word else text[:1]
    return capital + text[1:] + ("" if text.endswith((".", "?")) else ".")


INERT = {"Content-Security-Policy": "default-src 'none'; sandbox"}  # for a file of someone else's

_TEMPLATES = templates_of("shoptrace.web")
_TEMPLATES.globals |= {
    "url": url,
    "VERDICTS": VERDICTS,
    "RECORDABLE_KINDS": RECORDABLE_KINDS,
    **{choices.__name__: choices for choices in (Role, SearchKind, State, Status, Takedown)},
}
_TEMPLATES.filters |= {
    "zip": zip,
    "analysts_kind": analysts_kind,
    "ending": ending,
    "program_effect": program_effect,
    "how_swept": how_swept,
    "decimals": lambda number, places=2: f"{number:.{places}f}",
    "words": _words,
    "as_sentence": _as_sentence,
    "sentence": lambda text: text[:1].upper() + text[1:],
}


def compile_templates() -> None:
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def wants_json(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/api/") or request.scope["path"] == "/api")


def render(request: Request, template: str, status: int = 200, **context: object) -> Response:
    def here(**changes: object) -> str:
        """This page with other parameters."""
        kept = {k: v for k, v in request.query_params.items() if k not in ("done", "page", "skip")}
        return url(quote(request.scope["path"]), **kept | changes)

    path = request.scope["path"]
    page = _TEMPLATES.get_template(template).render(context, path=path, here=here)
    return HTMLResponse(isolate_directions(page), status)


def local(path: str) -> str:
    """A path of the workbench, whatever `path` holds: with two slashes it would name a site."""
    return "/" + path.lstrip("/\\")


def redirect(path: str) -> Response:
    return RedirectResponse(local(path), 303)


def as_file(name: str, content: bytes) -> Response:
    """A download under a name of our own making."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


def as_json(data: object, status: int = 200) -> Response:
    return Response(json.dumps(data, default=plain), status, media_type="application/json")


def refusal(request: Request, status: int, message: str) -> Response:
    if wants_json(request):
        return as_json({"error": message}, status)
    return render(request, "error.html", status, message=message, is_ours=status >= 500)
