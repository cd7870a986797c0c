-- What STIX and MISP exports have accused, so that later ones can take it back.
CREATE TABLE indicators (
    format TEXT NOT NULL,
    selection TEXT NOT NULL,  -- what the export was asked for
    address TEXT NOT NULL,  -- a shop's name, or a planted page's URL
    edition INTEGER NOT NULL,  -- how often the address had been revoked before
    shop TEXT NOT NULL,
    min_score REAL,  -- NULL if it was confirmed
    mentions TEXT NOT NULL,  -- JSON list of the other objects that named it
    revoked_at TEXT NOT NULL,
    PRIMARY KEY (format, address, edition, selection)
) WITHOUT ROWID;

-- A detached file is erased, unless an evidence pack has held it.
ALTER TABLE attachments ADD COLUMN packed INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE attachments ADD COLUMN erased INTEGER NOT NULL DEFAULT FALSE;
UPDATE attachments SET packed = EXISTS (SELECT * FROM packs WHERE packs.at >= attachments.at);

DROP VIEW kept_files;
CREATE VIEW kept_files (name, owner) AS
    SELECT file, 'the attachment ' || name FROM attachments WHERE NOT erased
    UNION ALL SELECT checksums, 'the pack ' || label FROM packs WHERE checksums != ''
    UNION ALL SELECT hashes, 'the timestamp of ' || at FROM timestamps
    UNION ALL SELECT token, 'the timestamp of ' || at FROM timestamps;
