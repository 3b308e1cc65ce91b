-- `record` is a SessionRecord. The columns before it repeat what the catalog sorts by.
CREATE TABLE sessions (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    archived INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    -- The lock file of the process that took the latest lease.
    presence TEXT,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX catalog ON sessions (archived, pinned DESC, updated_at DESC, id);

-- `position` is the session's key times 2^32, plus the sequence: an append then touches one page of one tree.
CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    command TEXT,
    envelope TEXT NOT NULL
) STRICT;
CREATE INDEX commands ON events (command) WHERE command IS NOT NULL;

-- The session may be kept elsewhere.
CREATE TABLE checkpoints (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    info TEXT NOT NULL,
    messages TEXT NOT NULL
) STRICT;
CREATE INDEX checkpoints_of_session ON checkpoints (session);
