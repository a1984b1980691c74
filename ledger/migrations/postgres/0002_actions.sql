-- The agent's actions, which are part of the journal. An action's arguments,
-- key, task and purpose are the payload whose `operation_id` is its id.
CREATE TABLE toolroute_actions (
    id TEXT COLLATE "C" PRIMARY KEY,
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
);
CREATE INDEX toolroute_actions_by_tenant ON toolroute_actions (tenant, id);

-- `until` is a grant's expiry, or an attempt's deadline.
CREATE TABLE toolroute_action_events (
    action_id TEXT COLLATE "C" NOT NULL REFERENCES toolroute_actions (id),
    entry BIGINT NOT NULL,
    kind TEXT NOT NULL,
    recorded_at BIGINT NOT NULL,
    person TEXT,
    interface TEXT,
    until BIGINT,
    outcome TEXT,
    code TEXT,
    PRIMARY KEY (action_id, entry)
);

-- Without it, the journal alone cannot confirm a guess at an action's arguments.
CREATE TABLE toolroute_action_salt (salt TEXT NOT NULL);
INSERT INTO toolroute_action_salt (salt) VALUES (gen_random_uuid()::text);

CREATE TRIGGER toolroute_actions_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON toolroute_actions
    FOR EACH STATEMENT EXECUTE FUNCTION toolroute_refuse_change();
CREATE TRIGGER toolroute_action_events_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON toolroute_action_events
    FOR EACH STATEMENT EXECUTE FUNCTION toolroute_refuse_change();
