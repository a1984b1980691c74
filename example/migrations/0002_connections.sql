-- A workspace's account at another app. Reconnecting raises `revision`.
CREATE TABLE connections (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    toolkit TEXT NOT NULL,
    account TEXT NOT NULL,
    credential TEXT NOT NULL,
    revision BIGINT NOT NULL
);
CREATE INDEX connections_by_workspace ON connections (workspace_id);

-- A session ends with the owner's token that opened it.
CREATE TABLE console_sessions (
    secret_hash TEXT PRIMARY KEY,
    owner_token_hash TEXT NOT NULL,
    expires_at TEXT NOT NULL
);
