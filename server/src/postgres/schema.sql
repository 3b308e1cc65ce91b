-- `record` is a SessionRecord. The columns before it repeat what the catalog sorts by.
CREATE TABLE tavern_sessions (
    id TEXT COLLATE "C" PRIMARY KEY,
    archived BOOLEAN NOT NULL,
    pinned BOOLEAN NOT NULL,
    updated_at BIGINT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX tavern_catalog ON tavern_sessions (archived, pinned DESC, updated_at DESC, id);

-- Not jsonb, which refuses a NUL and reorders keys.
CREATE TABLE tavern_journal (
    session TEXT COLLATE "C" NOT NULL REFERENCES tavern_sessions ON DELETE CASCADE,
    sequence BIGINT NOT NULL,
    command TEXT,
    envelope TEXT NOT NULL,
    PRIMARY KEY (session, sequence)
);

-- The session may be kept elsewhere.
CREATE TABLE tavern_checkpoints (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    info TEXT NOT NULL,
    messages TEXT NOT NULL
);
CREATE INDEX tavern_checkpoints_of_session ON tavern_checkpoints (session);
