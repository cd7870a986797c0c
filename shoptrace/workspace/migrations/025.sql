DROP INDEX shops_by_group;
CREATE INDEX shops_by_group
ON shops (evidence_group, current, role, state, verdict, suspect, counted_brands)
WHERE evidence_group IS NOT NULL;

-- For `weak_suspects`, which must spell the expression alike.
CREATE INDEX shops_to_confirm ON shops (
    program_id,
    ((planted_url = '' AND julianday(last_live) - julianday(registered_at) >= 366) IS TRUE)
        + 2 * (evidence_group ISNULL) + 4 * (origin = 2) + 8 * (verdict = ''),
    score_without_sale, fake_score, evidence_group
) WHERE program_id NOT NULL AND role = 'shop' AND current > 0;
