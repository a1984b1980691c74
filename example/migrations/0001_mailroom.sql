-- One schema for SQLite and PostgreSQL. Times are RFC 3339 text, in UTC.

CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    default_project_id TEXT NOT NULL,
    quota BIGINT NOT NULL,
    sent BIGINT NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
);

CREATE TABLE claim_codes (
    code_hash TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL UNIQUE REFERENCES workspaces (id),
    expires_at TEXT NOT NULL
);

CREATE TABLE owners (
    workspace_id TEXT PRIMARY KEY REFERENCES workspaces (id),
    name TEXT NOT NULL,
    token_hash TEXT NOT NULL UNIQUE
);

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name TEXT NOT NULL,
    sent BIGINT NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
);
CREATE INDEX projects_by_workspace ON projects (workspace_id);

CREATE TABLE inboxes (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id),
    address TEXT NOT NULL UNIQUE,
    display_name TEXT,
    sent BIGINT NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
);
CREATE INDEX inboxes_by_project ON inboxes (project_id);

-- The scope follows from which of the two ids are set.
CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id TEXT REFERENCES projects (id),
    inbox_id TEXT REFERENCES inboxes (id) ON DELETE CASCADE,
    permissions TEXT NOT NULL,
    created_at TEXT NOT NULL
);

-- Each inbox has its own copy. `recipients` is a JSON array.
CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    inbox_id TEXT NOT NULL REFERENCES inboxes (id) ON DELETE CASCADE,
    sender TEXT NOT NULL,
    recipients TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    is_sent BIGINT NOT NULL,
    is_received BIGINT NOT NULL,
    -- It becomes received once the mail server accepts the message.
    is_held BIGINT NOT NULL,
    operation_id TEXT NOT NULL,
    created_at TEXT NOT NULL
);
CREATE INDEX messages_by_inbox ON messages (inbox_id, id);
CREATE INDEX messages_by_operation ON messages (operation_id);

-- What became of each attempt to send: `sending`, `accepted` or `void`. It outlives the message.
CREATE TABLE sends (
    operation_id TEXT NOT NULL,
    attempt BIGINT NOT NULL,
    state TEXT NOT NULL,
    message_id TEXT,
    workspace_id TEXT,
    project_id TEXT,
    inbox_id TEXT,
    PRIMARY KEY (operation_id, attempt)
);

CREATE TABLE attachments (
    id TEXT PRIMARY KEY,
    message_id TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
    filename TEXT NOT NULL,
    content_type TEXT NOT NULL,
    content BYTEA NOT NULL
);
CREATE INDEX attachments_by_message ON attachments (message_id);
