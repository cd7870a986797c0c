"""Writes a workspace's files to peer.warc.gz with warcio alone, and checks none of them."""

import gzip
import io
import sys
from pathlib import Path

from warcio.warcwriter import WARCWriter

if __name__ == "__main__":
    with Path("peer.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for path in Path(sys.argv[1]).glob("??/*"):
            stored = path.read_bytes()
            content = gzip.decompress(stored) if path.suffix == ".gz" else stored
            record = writer.create_warc_record(
                f"urn:file:{path.name}", "resource", io.BytesIO(content), len(content)
            )
            writer.write_record(record)
