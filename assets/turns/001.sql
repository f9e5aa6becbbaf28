-- Instants are milliseconds since the Unix epoch. `spans` is a JSON array of [state, start, length, tool], in which the
-- start counts from the turn's own, and the length is null while the span lasts.

-- Each session as it was last seen, with the turn that runs.
CREATE TABLE sessions (
    id          INTEGER PRIMARY KEY,
    host        TEXT NOT NULL,    -- empty for this machine
    session_id  TEXT NOT NULL,
    agent       TEXT NOT NULL,
    label       TEXT NOT NULL,
    project     TEXT NOT NULL,
    title       TEXT,
    root        TEXT NOT NULL,
    account     TEXT,
    job         INTEGER NOT NULL,
    ended       INTEGER NOT NULL,
    turns_ended INTEGER NOT NULL,
    known_until INTEGER NOT NULL,
    started_at  INTEGER,          -- null between turns, as is `spans`
    spans       TEXT,
    UNIQUE (host, session_id)
) STRICT;

-- The turns that have ended.
CREATE TABLE turns (
    id         INTEGER PRIMARY KEY,
    session    INTEGER NOT NULL,  -- the id in `sessions`
    started_at INTEGER NOT NULL,
    ended_at   INTEGER NOT NULL,
    outcome    TEXT NOT NULL,     -- done, failed, interrupted or died
    spans      TEXT NOT NULL
) STRICT;

CREATE INDEX turns_by_end ON turns (ended_at);
