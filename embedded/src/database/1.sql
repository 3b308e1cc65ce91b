-- Columns have the names of the API's fields, and times are Unix milliseconds. A column called `extra` holds,
-- as a JSON object, what an imported file said beyond the other columns, so that an export can give it back.

CREATE TABLE characters (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    deleted_at INTEGER
) STRICT;

CREATE TABLE character_versions (
    id           TEXT PRIMARY KEY,
    character_id TEXT NOT NULL REFERENCES characters,
    version_no   INTEGER NOT NULL,
    content_hash TEXT NOT NULL,
    created_at   INTEGER NOT NULL,
    snapshot     TEXT NOT NULL,
    card         TEXT NOT NULL, -- The card file: as it was imported, with any edits since.
    UNIQUE (character_id, version_no)
) STRICT;

CREATE TABLE projects (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

CREATE TABLE events (
    project_id TEXT NOT NULL REFERENCES projects,
    sequence   INTEGER NOT NULL,
    id         TEXT NOT NULL,
    type       TEXT NOT NULL,
    session_id TEXT,
    branch_id  TEXT,
    floor_id   TEXT,
    page_id    TEXT,
    message_id TEXT,
    payload    TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (project_id, sequence)
) STRICT, WITHOUT ROWID;

CREATE TABLE sessions (
    id                TEXT PRIMARY KEY,
    project_id        TEXT NOT NULL REFERENCES projects,
    is_temporary      INTEGER NOT NULL,
    title             TEXT,
    status            TEXT NOT NULL,
    created_at        INTEGER NOT NULL,
    updated_at        INTEGER NOT NULL,
    character_binding TEXT,
    user_binding      TEXT,
    deep_binding      INTEGER NOT NULL,
    prompt_mode       TEXT,
    tool_preset_key   TEXT,
    model_provider    TEXT,
    model_name        TEXT,
    model_params      TEXT,
    metadata          TEXT,
    user              TEXT,
    character         TEXT
) STRICT;
CREATE INDEX sessions_by_project ON sessions (project_id, updated_at);
CREATE INDEX sessions_by_creation ON sessions (is_temporary, created_at, id);
CREATE INDEX sessions_by_change ON sessions (is_temporary, updated_at, id);

-- Apart from the session's row, which every turn reads: it can hold a whole chat's memories.
CREATE TABLE session_extras (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    extra      TEXT NOT NULL
) STRICT;

CREATE TABLE branches (
    session_id      TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id              TEXT NOT NULL,
    source_floor_id TEXT,
    created_at      INTEGER NOT NULL,
    PRIMARY KEY (session_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE floors (
    id                     TEXT PRIMARY KEY,
    session_id             TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    branch_id              TEXT NOT NULL,
    floor_no               INTEGER NOT NULL,
    parent_floor_id        TEXT,
    state                  TEXT NOT NULL,
    superseded_at          INTEGER,
    superseded_by_floor_id TEXT,
    token_in               INTEGER NOT NULL,
    token_out              INTEGER NOT NULL,
    created_at             INTEGER NOT NULL,
    updated_at             INTEGER NOT NULL,
    extra                  TEXT
) STRICT;
CREATE INDEX floors_by_session ON floors (session_id);
CREATE UNIQUE INDEX live_floors ON floors (session_id, branch_id, floor_no) WHERE superseded_at IS NULL;
CREATE INDEX timeline ON floors (session_id, branch_id, floor_no) WHERE superseded_at IS NULL AND state = 'committed';

CREATE TABLE pages (
    id         TEXT PRIMARY KEY,
    floor_id   TEXT NOT NULL REFERENCES floors ON DELETE CASCADE,
    page_no    INTEGER NOT NULL,
    page_kind  TEXT NOT NULL,
    version    INTEGER NOT NULL,
    is_active  INTEGER NOT NULL,
    checksum   TEXT,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    extra      TEXT,
    UNIQUE (floor_id, page_no, version)
) STRICT;
CREATE UNIQUE INDEX active_pages ON pages (floor_id, page_no) WHERE is_active;

CREATE TABLE messages (
    id             TEXT PRIMARY KEY,
    page_id        TEXT NOT NULL REFERENCES pages ON DELETE CASCADE,
    seq            INTEGER NOT NULL,
    role           TEXT NOT NULL,
    content_format TEXT NOT NULL,
    token_count    INTEGER NOT NULL,
    is_hidden      INTEGER NOT NULL,
    source         TEXT,
    created_at     INTEGER NOT NULL,
    content        TEXT NOT NULL,
    extra          TEXT,
    UNIQUE (page_id, seq)
) STRICT;

CREATE TABLE revisions (
    id                    TEXT NOT NULL,
    message_id            TEXT NOT NULL REFERENCES messages ON DELETE CASCADE,
    revision_no           INTEGER NOT NULL,
    requested_target_kind TEXT NOT NULL,
    reason                TEXT,
    created_at            INTEGER NOT NULL,
    previous_content      TEXT NOT NULL,
    edited_content        TEXT NOT NULL,
    PRIMARY KEY (message_id, revision_no)
) STRICT;

-- Each floor's latest run.
CREATE TABLE runs (
    floor_id      TEXT PRIMARY KEY REFERENCES floors ON DELETE CASCADE,
    id            TEXT NOT NULL,
    type          TEXT NOT NULL,
    status        TEXT NOT NULL,
    phase         TEXT NOT NULL,
    phase_seq     INTEGER NOT NULL,
    started_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    owner         TEXT NOT NULL,    -- The open instance that drives it.
    abandoned_at  INTEGER NOT NULL, -- When others may close it, unless it has moved by then.
    replaces_id   TEXT,             -- The floor to bring back if it fails.
    error_code    TEXT,
    error_message TEXT
) STRICT;
CREATE INDEX running ON runs (floor_id) WHERE status = 'running';

-- The text of a run that has not committed, in pieces, so that saving progress never rewrites it.
CREATE TABLE pending_text (
    floor_id  TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    phase_seq INTEGER NOT NULL,
    text      TEXT NOT NULL,
    PRIMARY KEY (floor_id, phase_seq)
) STRICT;

-- The reply as it was committed.
CREATE TABLE results (
    floor_id     TEXT PRIMARY KEY REFERENCES floors ON DELETE CASCADE,
    page_id      TEXT NOT NULL,
    message_id   TEXT NOT NULL,
    committed_at INTEGER NOT NULL,
    text         TEXT NOT NULL,
    reasoning    TEXT
) STRICT;

-- What a temporary conversation has beyond its row in `sessions`.
CREATE TABLE conversations (
    id                TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    source_session_id TEXT,
    source_digest     TEXT NOT NULL,
    purpose           TEXT NOT NULL,
    status            TEXT NOT NULL,
    retention_policy  TEXT NOT NULL,
    last_activity_at  INTEGER NOT NULL,
    expires_at        INTEGER,
    ended_at          INTEGER,
    cleaned_at        INTEGER,
    due_at            INTEGER -- When it is to expire or, once ended, to be purged.
) STRICT;
CREATE INDEX due_conversations ON conversations (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE staged_writes (
    id                TEXT PRIMARY KEY,
    conversation_id   TEXT NOT NULL,
    source_page_id    TEXT NOT NULL,
    target_session_id TEXT NOT NULL,
    target_page_id    TEXT NOT NULL REFERENCES pages ON DELETE CASCADE,
    reason            TEXT,
    created_at        INTEGER NOT NULL,
    content           TEXT NOT NULL
) STRICT;
CREATE INDEX staged_writes_by_conversation ON staged_writes (conversation_id);
CREATE INDEX staged_writes_by_target ON staged_writes (target_page_id);
