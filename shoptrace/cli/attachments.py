"""The commands for the files that analysts attach."""

from pathlib import Path
from typing import Annotated

import typer

from shoptrace.basics.errors import InputError
from shoptrace.cli.common import (
    DEFAULT_WORKSPACE,
    AuthorOption,
    JsonOption,
    WorkspaceOption,
    open_workspace,
    say,
    say_json,
    say_table,
)

_SUBJECT = "A shop, or a program such as P-0001."


def attach(
    subject: Annotated[str, typer.Argument(metavar="SHOP|PROGRAM", help=_SUBJECT)],
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", exists=True, dir_okay=False, help="Up to 50 MB each."),
    ],
    note: Annotated[str, typer.Option(metavar="TEXT", help="What it is. Packs show it.")] = "",
    author: AuthorOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Attach files, such as a test purchase's receipt, to a shop or a case."""
    from shoptrace.workspace import attachments as stored

    with open_workspace(workspace) as opened:
        for file in files:
            one = stored.attach(opened, subject, file, note=note, author=author)
            say(f"Attachment {one.id}: {one.name} is with {one.subject}, and goes into its packs.")


def attachments(
    subject: Annotated[
        str, typer.Argument(metavar="[SHOP|PROGRAM]", help=f"{_SUBJECT} Default: all.")
    ] = "",
    save: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also copy them to this folder.")
    ] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """List the attached files, or copy them out."""
    from shoptrace.basics.drafts import replacing
    from shoptrace.workspace import attachments as stored

    with open_workspace(workspace) as opened:
        found = stored.attachments(opened, subject)
        for one in found if save else ():
            content, path = opened.files.load(one.file), Path(save or "", one.numbered_name)
            if path.exists() and path.read_bytes() != content:
                raise InputError(f"{path} is another file; name another folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(content)
    if as_json:
        say_json(found)
    elif found:
        rows = ([a.id, a.subject, a.name, a.size, a.at, a.author, a.note] for a in found)
        say_table(["ID", "Attached to", "File", "Bytes", "At", "By", "Note"], rows)
    else:
        say("Nothing is attached; `shoptrace attach SHOP FILE` adds a file.")


def detach(
    number: Annotated[int, typer.Argument(metavar="ID", help="As `attachments` lists it.")],
    author: AuthorOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Take an attached file off its shop or case, and erase it unless a pack has held it."""
    from shoptrace.workspace import attachments as stored

    with open_workspace(workspace) as opened:
        one = stored.detach(opened, number, author=author)
        copy = opened.files.path(one.file)
    say(f"Detached {one.name} from {one.subject}{'' if copy.exists() else ', and erased it'}.")
    if copy.exists():
        say(f"Unless a pack has held it, a night erases {copy} after {stored.DAYS_KEPT} days.")
