-- What lets lists, counts and searches answer without reading every shop. Triggers keep it true.

-- The brands for which a site counts, each in small letters between two char(31).
ALTER TABLE shops ADD COLUMN counted_brands TEXT NOT NULL DEFAULT '';

CREATE VIEW brands_to_count AS SELECT id, coalesce((
    SELECT char(31) || group_concat(lower(brand), char(31)) || char(31) FROM shop_brands
    WHERE shop_id IN (site.id, (
        SELECT id FROM shops WHERE name = site.redirects_to AND current AND site.role = 'doorway'
    ))
), '') AS brands FROM shops site;

DROP INDEX shops_by_score;
DROP INDEX shops_to_triage;
DROP INDEX shops_by_program;

UPDATE shops SET counted_brands = (SELECT brands FROM brands_to_count WHERE id = shops.id)
WHERE role = 'doorway' OR id IN (SELECT shop_id FROM shop_brands);

CREATE TRIGGER brand_added AFTER INSERT ON shop_brands BEGIN
    UPDATE shops SET counted_brands = (SELECT brands FROM brands_to_count WHERE id = shops.id)
    WHERE id = new.shop_id
        OR redirects_to != '' AND redirects_to = (SELECT name FROM shops WHERE id = new.shop_id); END;

CREATE TRIGGER brand_removed AFTER DELETE ON shop_brands BEGIN
    UPDATE shops SET counted_brands = (SELECT brands FROM brands_to_count WHERE id = shops.id)
    WHERE id = old.shop_id
        OR redirects_to != '' AND redirects_to = (SELECT name FROM shops WHERE id = old.shop_id); END;

CREATE TRIGGER way_changed AFTER UPDATE OF current, role, redirects_to ON shops
WHEN (old.current, old.role, old.redirects_to) != (new.current, new.role, new.redirects_to) BEGIN
    UPDATE shops SET counted_brands = (SELECT brands FROM brands_to_count WHERE id = shops.id)
    WHERE id = new.id OR redirects_to != '' AND redirects_to = new.name; END;

CREATE TRIGGER doorway_added AFTER INSERT ON shops WHEN new.role = 'doorway' BEGIN
    UPDATE shops SET counted_brands = (SELECT brands FROM brands_to_count WHERE id = shops.id)
    WHERE id = new.id; END;

CREATE INDEX shops_by_program ON shops (
    program_id, role, name, evidence_group, current, state, verdict, suspect, resembles,
    fake_score, joined_at, counted_brands
) WHERE program_id IS NOT NULL;

CREATE INDEX shops_of_background ON shops (name, is_background) WHERE is_background;

-- One for each order of a list, with what its filters ask. Only a query that says `current > 0`
-- can use them, so no other is tempted to.
CREATE INDEX shops_in_name_order ON shops (name, role, state, verdict, counted_brands)
WHERE current > 0;

CREATE INDEX shops_in_newest_order ON shops (id, role, state, verdict, counted_brands)
WHERE current > 0;

CREATE INDEX shops_in_score_order
ON shops (fake_score, id, role, state, verdict, suspect, resembles, counted_brands)
WHERE current > 0;

CREATE INDEX shops_in_doubt_order ON shops (
    score_without_sale, evidence_group NOT NULL, fake_score, name, role, verdict, suspect,
    program_id, counted_brands
) WHERE current > 0;

CREATE INDEX shops_in_evidence_order
ON shops (coalesce(program_id, ''), coalesce(evidence_group, ''), name, role, suspect, program_id)
WHERE current > 0;

-- How many shops there are of each sort. Its columns answer the same conditions as theirs.
CREATE TABLE shop_counts (
    current INTEGER, role TEXT, state TEXT, verdict TEXT, suspect INTEGER, counted_brands TEXT,
    is_lookalike INTEGER, is_in_program INTEGER, is_scored INTEGER,
    shops INTEGER NOT NULL,
    resembles TEXT AS (iif(is_lookalike, 'some', '')),
    program_id INTEGER AS (nullif(is_in_program, 0)),
    fake_score REAL AS (nullif(is_scored, 0)),
    PRIMARY KEY (
        current, role, state, verdict, suspect, counted_brands, is_lookalike, is_in_program,
        is_scored
    )
) WITHOUT ROWID;

INSERT INTO shop_counts
SELECT current, role, state, verdict, suspect, counted_brands, resembles != '',
    program_id NOT NULL, fake_score NOT NULL, count(*)
FROM shops GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9;

CREATE TRIGGER shop_counted AFTER INSERT ON shops BEGIN
    INSERT INTO shop_counts VALUES (
        new.current, new.role, new.state, new.verdict, new.suspect, new.counted_brands,
        new.resembles != '', new.program_id NOT NULL, new.fake_score NOT NULL, 1
    ) ON CONFLICT DO UPDATE SET shops = shops + 1; END;

CREATE TRIGGER shop_counted_again AFTER UPDATE OF
    current, role, state, verdict, suspect, counted_brands, resembles, program_id, fake_score
ON shops BEGIN
    INSERT INTO shop_counts VALUES (
        old.current, old.role, old.state, old.verdict, old.suspect, old.counted_brands,
        old.resembles != '', old.program_id NOT NULL, old.fake_score NOT NULL, -1
    ), (
        new.current, new.role, new.state, new.verdict, new.suspect, new.counted_brands,
        new.resembles != '', new.program_id NOT NULL, new.fake_score NOT NULL, 1
    ) ON CONFLICT DO UPDATE SET shops = shops + excluded.shops; END;

-- Random numbers that change with a program's members, and with the links: what is cached under
-- them holds even after a rollback or a restore.
ALTER TABLE programs ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;

INSERT INTO state VALUES ('edition of the links', random());

CREATE TRIGGER member_changed AFTER UPDATE OF program_id, evidence_group, role ON shops
WHEN (old.program_id, old.evidence_group, old.role)
    IS NOT (new.program_id, new.evidence_group, new.role) BEGIN
    UPDATE programs SET edition = random() WHERE id = old.program_id OR id = new.program_id; END;

CREATE TRIGGER link_added AFTER INSERT ON links BEGIN
    UPDATE state SET value = random() WHERE key = 'edition of the links'; END;

CREATE TRIGGER link_removed AFTER DELETE ON links BEGIN
    UPDATE state SET value = random() WHERE key = 'edition of the links'; END;

CREATE INDEX decisions_by_shop ON decisions (shop_id, other_id, value);
CREATE INDEX decisions_by_other ON decisions (other_id) WHERE other_id NOT NULL;
CREATE INDEX decisions_by_kind ON decisions (kind);
CREATE INDEX decisions_by_revision ON decisions (revision);

-- Texts in which any part can be searched. Each gets an ID above all earlier ones, and a pass
-- indexes the trigrams of the new ones: see `substrings.py`.
CREATE TABLE known_words (id INTEGER PRIMARY KEY AUTOINCREMENT, word TEXT NOT NULL UNIQUE);
INSERT INTO known_words (word) SELECT word FROM trait_vocabulary;
DROP TABLE trait_vocabulary;

CREATE TABLE known_values (id INTEGER PRIMARY KEY, value TEXT NOT NULL UNIQUE COLLATE NOCASE);
INSERT OR IGNORE INTO known_values (value)
SELECT value FROM identifiers UNION ALL SELECT value FROM links;

CREATE TRIGGER value_found AFTER INSERT ON identifiers BEGIN
    INSERT INTO known_values (value) VALUES (new.value) ON CONFLICT DO NOTHING; END;

CREATE TRIGGER value_linked AFTER INSERT ON links BEGIN
    INSERT INTO known_values (value) VALUES (new.value) ON CONFLICT DO NOTHING; END;

CREATE TABLE known_titles (id INTEGER PRIMARY KEY AUTOINCREMENT, shop_id INTEGER NOT NULL UNIQUE);
INSERT INTO known_titles (shop_id) SELECT id FROM shops ORDER BY id;

CREATE TRIGGER shop_named AFTER INSERT ON shops BEGIN
    INSERT INTO known_titles (shop_id) VALUES (new.id); END;

CREATE TRIGGER shop_retitled AFTER UPDATE OF title, registrar ON shops
WHEN (old.title, old.registrar) != (new.title, new.registrar) BEGIN
    REPLACE INTO known_titles (shop_id) VALUES (new.id); END;

CREATE VIRTUAL TABLE known_words_trigrams
USING fts5(text, content='', detail=none, columnsize=0, tokenize='trigram');

CREATE VIRTUAL TABLE known_values_trigrams
USING fts5(text, content='', detail=none, columnsize=0, tokenize='trigram');

CREATE VIRTUAL TABLE known_titles_trigrams
USING fts5(text, content='', detail=none, columnsize=0, tokenize='trigram');

-- The sites of 1,024 readings in a row, as little-endian uint32. A row may be deleted at any time.
CREATE TABLE reading_blocks (id INTEGER PRIMARY KEY, shops BLOB NOT NULL);

CREATE TRIGGER reading_dropped AFTER DELETE ON readings BEGIN
    DELETE FROM reading_blocks WHERE id = old.id / 1024; END;

CREATE TRIGGER reading_left AFTER UPDATE OF content, shop_id ON captures BEGIN
    DELETE FROM reading_blocks
    WHERE id = (SELECT id / 1024 FROM readings WHERE content = old.content); END;
