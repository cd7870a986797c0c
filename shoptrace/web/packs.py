"""Checking an evidence pack against the workspace's record."""

from pathlib import Path

from fastapi import APIRouter, Response, UploadFile

from shoptrace.web.context import Writer
from shoptrace.workspace.verifying import verify_pack

_FAULTS_SHOWN = 200

router = APIRouter()


@router.post("/packs/verify")
def verify(context: Writer, file: UploadFile) -> Response:
    name = Path(file.filename or "the pack").name
    with context.uploaded(file, name, ".zip") as copy:
        result = verify_pack(copy, context.workspace)
    return context.show(
        "verification.html",
        name=name,
        files=result.files,
        pack_id=result.pack_id,
        stamped_at=result.stamped_at,
        notes=result.notes,
        unchecked=result.unchecked,
        faults=result.faults[:_FAULTS_SHOWN],
        fault_count=len(result.faults),
    )
