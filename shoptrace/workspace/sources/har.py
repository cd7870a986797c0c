"""Reads a HAR file, the log that a browser's developer tools save."""

import base64
import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import ijson
from ijson.common import JSONError, ObjectBuilder
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from shoptrace.basics.errors import InputError
from shoptrace.records import Headers
from shoptrace.workspace.sources.exchanges import (
    LEAST_RECORD,
    Exchange,
    ExchangeRole,
    UnpackLimit,
    header,
    is_html,
    read_time,
)
from shoptrace.workspace.sources.folders import unpacked

_ENTRIES = ["log", "entries", None]
_BLOCK, _LARGEST_BLOCK = 1 << 16, 1 << 22
_MOST_VALUES = 2_000_000  # of one entry, with its call stacks and WebSocket messages
_DEEPEST = 1_000


class _HarPart(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _Header(_HarPart):
    name: str
    value: str


class _HarMessage(_HarPart):
    headers: list[_Header] = []

    def fields(self) -> Headers:
        """Without HTTP/2's pseudo-headers."""
        return tuple((h.name, h.value) for h in self.headers if not h.name.startswith(":"))


class _HarRequest(_HarMessage):
    url: str


class _HarContent(_HarPart):
    mime_type: str | None = None
    text: str | None = None
    encoding: str | None = None


class _HarResponse(_HarMessage):
    status: int = 0  # 0 or less: no answer came
    content: _HarContent = _HarContent()
    redirect_url: str | None = Field(default=None, alias="redirectURL")


class _Entry(_HarPart):
    request: _HarRequest
    response: _HarResponse = _HarResponse()
    started_date_time: str = ""
    pageref: str | None = None
    ip: str | None = Field(default=None, alias="serverIPAddress")
    resource_type: str | None = Field(default=None, alias="_resourceType")


def read_har(path: Path) -> Iterator[Exchange]:
    loads = {None, ""}
    for entry in _entries(path):
        if entry.pageref not in loads and entry.resource_type in (None, "document"):
            # A page load starts with the page.
            yield Exchange(entry.request.url, ExchangeRole.LISTED)
        loads.add(entry.pageref)
        yield _exchange(entry)


def _entries(path: Path) -> Iterator[_Entry]:
    """One entry at a time, since a small packed file can hold millions."""
    number, limit = 0, UnpackLimit(path)
    with path.open("rb") as file:
        try:
            for entry in _JsonStream(unpacked(file), limit).items_at(_ENTRIES):
                limit.spend(LEAST_RECORD)
                yield _Entry.model_validate(entry)
                number += 1
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            place = ".".join(map(str, ("log.entries", number, *first["loc"])))
            raise InputError(f"not a whole HAR file: {place}: {first['msg']}") from None
        except InputError:
            raise
        except (JSONError, ValueError, ArithmeticError):
            raise InputError(f"not a whole HAR file: bad JSON after {number:,} entries") from None


class _JsonStream:
    """ijson's own `items` builds a value of any size, and spells out paths of any depth."""

    def __init__(self, stream: IO[bytes], limit: UnpackLimit) -> None:
        self._stream = stream
        self._limit = limit
        self._block = _BLOCK
        if stream.read(3) != codecs.BOM_UTF8:
            stream.seek(0)

    def read(self, size: int) -> bytes:
        """The parser goes over an unfinished text again for each block, so the blocks grow."""
        block = self._stream.read(self._block if size else 0)
        self._limit.spend(len(block))
        self._block = min(2 * self._block, _LARGEST_BLOCK)
        return block

    def items_at(self, wanted: list[str | None]) -> Iterator[object]:
        """The objects at a path of keys, in which None stands for a list."""
        path: list[str | None] = []
        builder, values = None, 0
        for kind, value in ijson.basic_parse(self):
            self._block, values = _BLOCK, values + 1
            if values > _MOST_VALUES or len(path) > _DEEPEST:
                raise InputError("a part of it is too large or too deeply nested for a HAR file")
            if kind == "map_key":
                path[-1] = value
            elif kind in ("start_map", "start_array"):
                builder = ObjectBuilder() if path == wanted else builder
                path.append(None)
            elif kind in ("end_map", "end_array"):
                path.pop()
            if builder:
                builder.event(kind, value)
                if path == wanted:
                    yield builder.value
                    builder, values = None, 0


def _exchange(entry: _Entry) -> Exchange:
    response, headers = entry.response, entry.response.fields()
    if response.redirect_url and not header(headers, "location"):
        headers += (("Location", response.redirect_url),)
    is_part = response.status <= 0 or entry.resource_type not in (None, "document", "other")
    body, problem = None, ""
    if not is_part and is_html(header(headers, "content-type") or response.content.mime_type or ""):
        body = _body(response.content)
        problem = "" if body else "the HAR was saved without its content"
    return Exchange(
        entry.request.url,
        ExchangeRole.PART if is_part else ExchangeRole.UNKNOWN,
        read_time(entry.started_date_time),
        response.status,
        headers,
        entry.request.fields(),
        body,
        ip=(entry.ip or "").strip("[]"),
        tab=entry.pageref or "",
        problem=problem,
    )


def _body(content: _HarContent) -> bytes | None:
    if not content.text:
        return None
    try:
        return (
            base64.b64decode(content.text)
            if content.encoding == "base64"
            else content.text.encode()
        )
    except ValueError:
        return None
