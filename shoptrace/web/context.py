"""What each request works with: its own connection to the workspace, and ways to answer."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from fastapi import Depends, Request, Response, UploadFile

from shoptrace.basics.drafts import draft_folder
from shoptrace.basics.errors import InputError
from shoptrace.tracking.brand_list import follow_brand_list
from shoptrace.tracking.effects import Effect, effect_of
from shoptrace.web.rendering import as_json, local, redirect, render, wants_json
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import revision
from shoptrace.workspace.export_queries import streaming
from shoptrace.workspace.folder import Workspace

AUTHOR_COOKIE = "shoptrace-author"


@dataclass(frozen=True)
class RequestContext:
    request: Request
    workspace: Workspace

    @property
    def db(self) -> Database:
        return self.workspace.db

    @property
    def author(self) -> str:
        return unquote(self.request.cookies.get(AUTHOR_COOKIE, ""))

    def show(self, template: str, status: int = 200, /, **data: object) -> Response:
        if wants_json(self.request):
            return as_json(data, status)
        done = self.request.query_params.get("done", "")
        frame: dict[str, object] = {
            "busy": self.workspace.work_in_progress(),
            "author": self.author,
            "revision": revision(self.db),
        }
        frame |= {"done": done, "effect": self._effect(done)}
        return render(self.request, template, status, **data, **frame)

    def done(self, result: object, notice: object = "saved", back: str = "") -> Response:
        """Send a browser back to the page that it came from, with a notice of what was done."""
        if wants_json(self.request):
            return as_json(result)
        origin = urlsplit(self.way_back(back))
        query = urlencode({**dict(parse_qsl(origin.query)), "done": notice})
        return redirect(f"{origin.path}?{query}")

    def way_back(self, back: str = "") -> str:
        """The page that a form names, or else the one that sent it, always as a path of ours."""
        origin = urlsplit(back or self.request.headers.get("referer", ""))
        return local(origin.path) + (origin.query and f"?{origin.query}")

    @contextmanager
    def uploaded(self, file: UploadFile, name: str, ending: str) -> Iterator[Path]:
        """A copy on disk, which errors call by the name that its sender knows."""
        with draft_folder(self.workspace.path) as folder:
            with (copy := folder / f"upload{ending}").open("wb") as written:
                shutil.copyfileobj(file.file, written)
            try:
                yield copy
            except InputError as error:
                raise InputError(str(error).replace(str(copy), name)) from None

    def _effect(self, done: str) -> Effect | None:
        is_number = done.isascii() and done.isdigit() and len(done) < 16
        return effect_of(self.db, int(done)) if is_number else None


def _open(request: Request) -> Iterator[RequestContext]:
    with Workspace(request.app.state.workspace) as workspace:
        follow_brand_list(workspace)
        yield RequestContext(request, workspace)


def _read(context: Annotated[RequestContext, Depends(_open)]) -> Iterator[RequestContext]:
    with streaming(context.db):
        yield context


Writer = Annotated[RequestContext, Depends(_open)]
# It sees one moment, whatever a night commits meanwhile.
Reader = Annotated[RequestContext, Depends(_read)]
