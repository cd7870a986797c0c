"""Captures and their files. A captured page leaves only as text, never as a page."""

from pathlib import Path
from typing import Annotated

import fastapi
from fastapi import APIRouter, HTTPException, Response

from shoptrace.analyst.dossiers import redirect_chain
from shoptrace.analyst.wording import REGISTRY_ANSWERS
from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.pictures import MEDIA_TYPES, is_safe_picture
from shoptrace.basics.text import decode
from shoptrace.web.context import Reader
from shoptrace.web.rendering import INERT
from shoptrace.workspace.history import load_manifest, stored_capture
from shoptrace.workspace.manifest import Manifest

_IMAGES = {end: kind for end, kind in MEDIA_TYPES.items() if is_safe_picture(end)}
_HEADERS = INERT | {"Cache-Control": "private, max-age=86400, immutable"}
_TITLES = {
    "screenshot": "Screenshot of the home page",
    "result_screenshot": "Screenshot of the result page",
    "header_strip": "Header strip",
    **REGISTRY_ANSWERS,
}

router = APIRouter()


@router.get("/captures/{number}")
def capture(context: Reader, number: Annotated[int, fastapi.Path(ge=1, lt=2**63)]) -> Response:
    if not (stored := stored_capture(context.db, number)):
        raise HTTPException(404, f"capture {number} is not stored, or has been pruned")
    manifest = load_manifest(context.workspace, number)
    return context.show(
        "capture.html",
        shop=stored.shop,
        state=stored.state,
        reason=stored.reason,
        capture=manifest.model_dump(mode="json"),
        redirects=redirect_chain(manifest),
        files=_titled_files(manifest),
    )


@router.get("/files/{name}")
def stored_file(context: Reader, name: str, download: bool = False) -> Response:
    try:
        content, image = context.workspace.files.load(name), _IMAGES.get(Path(name).suffix)
    except ShoptraceError as error:
        raise HTTPException(404, error.without_hint) from None
    if not download:
        text = content if image else decode(content).encode(errors="replace")
        return Response(text, media_type=image or "text/plain", headers=_HEADERS)
    # With .txt at its end, a double click does not run the shop's scripts either.
    disposition = f'attachment; filename="{name}{"" if image else ".txt"}"'
    headers = _HEADERS | {"Content-Disposition": disposition}
    return Response(content, media_type="application/octet-stream", headers=headers)


def _titled_files(manifest: Manifest) -> dict[str, str]:
    titled = {
        **{f"{kind.title()} page, rendered": name for kind, name in manifest.pages.items()},
        **{f"{kind.title()} page, as served": r.body for kind, r in manifest.responses.items()},
        **{f"Screenshot of the {k} page": name for k, name in manifest.page_screenshots.items()},
        **{f"{asset.kind.title()} {asset.url[:200]}": asset.body for asset in manifest.assets},
        **{title: getattr(manifest, field) for field, title in _TITLES.items()},
    }
    for number, one in enumerate(manifest.products, start=1):
        parts = {"rendered": one.rendered, "as served": one.response.body}
        parts |= {"screenshot": one.screenshot, "picture": one.picture}
        titled |= {f"Listing {number}, {part}": name for part, name in parts.items()}
    return {title: name for title, name in sorted(titled.items()) if name}
