-- The report for a period counts the suspects that were only found, and reads the few others.
CREATE INDEX shops_only_found ON shops (substr(first_seen, 1, 10), registrar, counted_brands)
WHERE role = 'shop' AND suspect AND verdict = '' AND takedown = '';
CREATE INDEX shops_with_milestones ON shops (role)
WHERE (verdict = 'fake' OR takedown != '' OR first_seen ISNULL OR resembles != '' AND NOT suspect);
