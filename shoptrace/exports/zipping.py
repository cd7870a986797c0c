"""Writes the members of ZIP files with ISA-L, which deflates several times as fast as zlib."""

from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib

LEVEL = 2  # of 3


def open_member(archive: ZipFile, member: ZipInfo, *, may_be_huge: bool = False) -> IO[bytes]:
    opened = archive.open(member, "w", force_zip64=may_be_huge)
    if member.compress_type == ZIP_DEFLATED:
        # `zipfile` has no public way to choose. Should this name change, it goes on with zlib.
        vars(opened)["_compressor"] = isal_zlib.compressobj(LEVEL, wbits=-isal_zlib.MAX_WBITS)
    return opened
