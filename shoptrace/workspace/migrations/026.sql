-- What lets a clustering read only the values that sites share, and write only what has changed.
CREATE INDEX identifiers_to_mine ON identifiers (value, kind, current);
CREATE INDEX identifiers_dropped ON identifiers (shop_id) WHERE NOT current;
CREATE INDEX identifiers_of_context ON identifiers (shop_id)
WHERE source = 'registration' OR kind = 'provider';

-- A link keeps its row while its shops change. The checksum covers them and all its columns.
ALTER TABLE links ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;
UPDATE links SET checksum = id;

CREATE TRIGGER link_changed AFTER UPDATE ON links BEGIN
    UPDATE state SET value = random() WHERE key = 'edition of the links'; END;

-- The edition for which its figures were worked out.
ALTER TABLE programs ADD COLUMN counted_edition INTEGER;
UPDATE programs SET counted_edition = edition;

-- The sites from which the last clustering learned what their software comes with.
CREATE TABLE background (shop_id INTEGER PRIMARY KEY REFERENCES shops, looks_honest INTEGER NOT NULL);
INSERT INTO background SELECT id, is_background = 2 FROM shops WHERE is_background;
DROP INDEX shops_of_background;
ALTER TABLE shops DROP COLUMN is_background;

CREATE INDEX shops_that_are_none ON shops (role) WHERE (NOT current OR role != 'shop');
CREATE INDEX shops_by_former_program ON shops (former_program_id) WHERE former_program_id NOT NULL;
CREATE INDEX shops_of_lookalikes ON shops (name) WHERE resembles != '';
