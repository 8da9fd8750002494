-- Version 1 of the state folder. A change that any query could notice needs a new version and a
-- migration. Older databases have `log` WITHOUT ROWID, where a long event takes a page of its own.

CREATE TABLE models (
    key INTEGER PRIMARY KEY,
    -- NULL once it is deleted, until its log is gone too.
    name TEXT UNIQUE,
    -- As it was created. Each snapshot has the settings of its own time.
    settings TEXT NOT NULL
) STRICT;

CREATE TABLE log (
    model INTEGER NOT NULL,
    -- From 1, with no gaps but before an entry of the kind `recovery`.
    number INTEGER NOT NULL,
    -- Unix microseconds.
    received INTEGER NOT NULL,
    kind TEXT NOT NULL,
    event TEXT,
    answer TEXT,
    PRIMARY KEY (model, number)
) STRICT;

-- What users query.
CREATE VIEW events AS
SELECT
    name AS model,
    number,
    strftime('%Y-%m-%d %H:%M:%f', received / 1e6, 'unixepoch') AS received,
    kind,
    CAST(json_extract(answer, '$.id') AS TEXT) AS id,
    event,
    answer
FROM models JOIN log ON log.model = key
WHERE name IS NOT NULL;
