-- The log of turns in format 1.
CREATE TABLE sessions (
    id          INTEGER PRIMARY KEY,
    host        TEXT NOT NULL,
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
    started_at  INTEGER,
    spans       TEXT,
    UNIQUE (host, session_id)
) STRICT;
CREATE TABLE turns (
    id         INTEGER PRIMARY KEY,
    session    INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER NOT NULL,
    outcome    TEXT NOT NULL,
    spans      TEXT NOT NULL
) STRICT;
CREATE INDEX turns_by_end ON turns (ended_at);
INSERT INTO sessions VALUES(1,'','api','claude','api #2','api','Rate limits','/home/me/api','/home/me/.claude',0,0,2,1800000210000,1800000200000,'[["work",0,10000,""],["permission",10000,null,"Edit"]]');
INSERT INTO sessions VALUES(2,'box','019a','codex','nightly','nightly',NULL,'/srv/nightly',NULL,1,1,1,1800000040000,NULL,NULL);
INSERT INTO turns VALUES(1,2,1800000010000,1800000020000,'failed','[["work",0,10000,""]]');
INSERT INTO turns VALUES(2,2,1800000030000,1800000040000,'died','[["work",0,10000,""]]');
INSERT INTO turns VALUES(3,1,1800000000000,1800000095000,'done','[["work",0,5000,""],["permission",5000,10000,"Bash"],["compacting",15000,5000,""],["question",20000,10000,""],["plan",30000,5000,""],["paused",35000,60000,""]]');
INSERT INTO turns VALUES(4,1,1800000100000,1800000101000,'interrupted','[["work",0,1000,""]]');
PRAGMA user_version = 1;
