-- A live capture is superseded once it is known to be in neither of the two views below. The mark
-- only saves time, and may be taken off at any moment.
ALTER TABLE captures ADD COLUMN superseded INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER capture_may_stand_again AFTER UPDATE OF content, state, pruned ON captures
WHEN NOT new.pruned BEGIN
    UPDATE captures SET superseded = FALSE WHERE shop_id = new.shop_id AND superseded; END;

DROP VIEW latest_page_captures;
CREATE VIEW latest_page_captures AS
SELECT shop_id, id AS capture_id, max(recency) FROM captures
WHERE state = 'live' AND NOT superseded AND NOT lookups_only GROUP BY shop_id, url;

DROP VIEW product_captures;
CREATE VIEW product_captures AS
SELECT shop_id, captures.id AS capture_id, listings.id AS listing_id, max(recency) AS recency
FROM captures CROSS JOIN listings USING (content)
WHERE on_own_page AND state = 'live' AND NOT superseded AND NOT pruned
GROUP BY shop_id, listings.url;

-- It answers both without the table.
DROP INDEX live_captures;
CREATE INDEX live_captures
ON captures (shop_id, url, recency, content, lookups_only, pruned, state, superseded)
WHERE state = 'live' AND NOT superseded;
