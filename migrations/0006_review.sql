-- The reviewer's name, system, version and notes for an audit, as JSON.
ALTER TABLE audits ADD COLUMN labels TEXT NOT NULL DEFAULT '{}';

-- A pair is named by what its audit compared and by two numbers that the audit's kind defines.
-- `lens` is JSON: the measure and the search under which it was starred.
CREATE TABLE stars (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    audit_id INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE,
    subject TEXT NOT NULL,
    pair TEXT NOT NULL,
    lens TEXT NOT NULL,
    note TEXT NOT NULL,
    UNIQUE (audit_id, subject, pair)
) STRICT;

-- `subject` names an audit or several that are compared. Their numbers are never used again.
CREATE TABLE memos (
    subject TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    conclusion TEXT NOT NULL
) STRICT;

-- Only ever added to.
CREATE TABLE sign_offs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL,
    signer TEXT NOT NULL,
    signed_at TEXT NOT NULL,
    results_hash TEXT NOT NULL,
    memo_hash TEXT NOT NULL
) STRICT;

-- `entry` is JSON: the audit's row of the record, as it was when the audit was deleted.
CREATE TABLE deleted_audits (
    id INTEGER PRIMARY KEY,
    entry TEXT NOT NULL
) STRICT;

-- Without these, deleting an audit would search every pair once for each of its responses.
CREATE INDEX pairs_by_first ON pairs (first_id);
CREATE INDEX pairs_by_second ON pairs (second_id);
