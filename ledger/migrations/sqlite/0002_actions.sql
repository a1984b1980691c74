-- The agent's actions, which are part of the journal. An action's arguments,
-- key, task and purpose are the payload whose `operation_id` is its id.
CREATE TABLE toolroute_actions (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    principal TEXT NOT NULL,
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    subject_digest TEXT NOT NULL,
    ordinal BIGINT NOT NULL,
    key_digest TEXT UNIQUE,
    needs_approval BIGINT NOT NULL,
    replaces TEXT,
    created_at BIGINT NOT NULL,
    UNIQUE (subject_digest, ordinal)
) WITHOUT ROWID;
CREATE INDEX toolroute_actions_by_tenant ON toolroute_actions (tenant, id);

-- `until` is a grant's expiry, or an attempt's deadline.
CREATE TABLE toolroute_action_events (
    action_id TEXT NOT NULL REFERENCES toolroute_actions (id),
    entry BIGINT NOT NULL,
    kind TEXT NOT NULL,
    recorded_at BIGINT NOT NULL,
    person TEXT,
    interface TEXT,
    until BIGINT,
    outcome TEXT,
    code TEXT,
    PRIMARY KEY (action_id, entry)
) WITHOUT ROWID;

-- Without it, the journal alone cannot confirm a guess at an action's arguments.
CREATE TABLE toolroute_action_salt (salt TEXT NOT NULL);
INSERT INTO toolroute_action_salt (salt) VALUES (lower(hex(randomblob(16))));

CREATE TRIGGER toolroute_actions_no_update BEFORE UPDATE ON toolroute_actions
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_actions_no_delete BEFORE DELETE ON toolroute_actions
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_action_events_no_update BEFORE UPDATE ON toolroute_action_events
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_action_events_no_delete BEFORE DELETE ON toolroute_action_events
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;

-- REPLACE deletes a row without firing the triggers above. Here a second writer just adds nothing.
CREATE TRIGGER toolroute_actions_no_replace BEFORE INSERT ON toolroute_actions
WHEN EXISTS (
    SELECT 1 FROM toolroute_actions
    WHERE id = NEW.id OR key_digest = NEW.key_digest OR (subject_digest = NEW.subject_digest AND ordinal = NEW.ordinal)
)
BEGIN SELECT RAISE(IGNORE); END;
CREATE TRIGGER toolroute_action_events_no_replace BEFORE INSERT ON toolroute_action_events
WHEN EXISTS (SELECT 1 FROM toolroute_action_events WHERE action_id = NEW.action_id AND entry = NEW.entry)
BEGIN SELECT RAISE(IGNORE); END;
