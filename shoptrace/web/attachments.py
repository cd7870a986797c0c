"""Attached files. They leave only as downloads, and pictures as pictures."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Response, UploadFile

from shoptrace.basics.pictures import MEDIA_TYPES, is_safe_picture, picture_ending
from shoptrace.web.context import Reader, Writer
from shoptrace.web.rendering import INERT, as_json
from shoptrace.workspace import attachments

router = APIRouter()


@router.get("/attachments")
def listed(context: Reader, subject: str = "") -> Response:
    return as_json(attachments.attachments(context.workspace, subject))


@router.post("/attachments")
def attach(
    context: Writer,
    file: UploadFile,
    subject: Annotated[str, Form()],
    note: Annotated[str, Form()] = "",
    author: Annotated[str, Form(max_length=200)] = "",
) -> Response:
    name, by = file.filename or "", author.strip() or context.author
    return context.done(
        attachments.attach_content(
            context.workspace, subject, name, file.file, note=note, author=by
        )
    )


@router.get("/attachments/{number}")
def download(context: Reader, number: int, view: bool = False) -> Response:
    one = attachments.get_attachment(context.db, number)
    content = context.workspace.files.load(one.file)
    if view and is_safe_picture(ending := picture_ending(content)):
        return Response(content, media_type=MEDIA_TYPES[ending], headers=INERT)
    disposition = f"attachment; filename*=UTF-8''{quote(one.safe_name, '')}"
    headers = INERT | {"Content-Disposition": disposition}
    return Response(content, media_type="application/octet-stream", headers=headers)


@router.post("/attachments/{number}/detach")
def detach(context: Writer, number: int) -> Response:
    return context.done(attachments.detach(context.workspace, number, author=context.author))
