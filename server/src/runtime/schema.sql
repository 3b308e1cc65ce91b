-- For SQLite and PostgreSQL alike. `record` is a Route, and the columns before it repeat what is searched by.
CREATE TABLE tavern_routes (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    claimable_at BIGINT,
    record TEXT NOT NULL
);
CREATE INDEX tavern_routes_of_tenant ON tavern_routes (tenant, id);
CREATE INDEX tavern_routes_claimable ON tavern_routes (claimable_at) WHERE claimable_at IS NOT NULL;
CREATE INDEX tavern_routes_active ON tavern_routes (tenant) WHERE claimable_at IS NOT NULL;

CREATE TABLE tavern_stream (
    session TEXT NOT NULL REFERENCES tavern_routes ON DELETE CASCADE,
    sequence BIGINT NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (session, sequence)
);

CREATE TABLE tavern_commands (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    recorded_at BIGINT NOT NULL,
    receipt TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX tavern_commands_by_age ON tavern_commands (recorded_at);
