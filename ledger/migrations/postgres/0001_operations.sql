-- The journal: ids, states and digests. Times are milliseconds since 1970.
CREATE TABLE toolroute_operations (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT NOT NULL,
    principal TEXT NOT NULL,
    key_digest TEXT NOT NULL UNIQUE,
    task_digest TEXT,
    channel TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX toolroute_operations_by_principal ON toolroute_operations (tenant, principal, id);
CREATE INDEX toolroute_operations_by_task ON toolroute_operations (tenant, task_digest, id)
    WHERE task_digest IS NOT NULL;

CREATE TABLE toolroute_journal (
    operation_id TEXT COLLATE "C" NOT NULL REFERENCES toolroute_operations (id),
    attempt BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    kind TEXT NOT NULL,
    recorded_at BIGINT NOT NULL,
    name TEXT,
    channel TEXT,
    actor TEXT,
    approval TEXT,
    verdict TEXT,
    status BIGINT,
    code TEXT,
    reference TEXT,
    PRIMARY KEY (operation_id, attempt, entry)
);

-- Where each operation stands: the only rows that are updated.
CREATE TABLE toolroute_states (
    operation_id TEXT COLLATE "C" PRIMARY KEY,
    key_digest TEXT NOT NULL UNIQUE,
    tenant TEXT NOT NULL,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    salt TEXT NOT NULL,
    fingerprint TEXT NOT NULL DEFAULT '',
    holder BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL DEFAULT 0,
    result_entry BIGINT NOT NULL DEFAULT 0,
    status BIGINT NOT NULL DEFAULT 0,
    reference TEXT,
    attempts BIGINT NOT NULL DEFAULT 0,
    entries BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX toolroute_states_by_tenant ON toolroute_states (tenant, operation_id);
CREATE INDEX toolroute_states_by_state ON toolroute_states (tenant, state, operation_id);
CREATE INDEX toolroute_states_unsettled ON toolroute_states (operation_id)
    WHERE state IN ('running', 'uncertain');

-- What retention deletes. `details` is JSON for the audit; `headers` and `body` are for replays.
CREATE TABLE toolroute_payloads (
    operation_id TEXT COLLATE "C" NOT NULL,
    entry BIGINT NOT NULL,
    tenant TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    details TEXT NOT NULL,
    headers TEXT,
    body BYTEA,
    PRIMARY KEY (operation_id, entry)
);
CREATE INDEX toolroute_payloads_by_tenant ON toolroute_payloads (tenant, created_at);
CREATE INDEX toolroute_payloads_by_age ON toolroute_payloads (created_at);

CREATE TABLE toolroute_retention (
    tenant TEXT PRIMARY KEY,
    milliseconds BIGINT NOT NULL
);

CREATE FUNCTION toolroute_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the journal is append-only';
END
$$;
CREATE TRIGGER toolroute_operations_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON toolroute_operations
    FOR EACH STATEMENT EXECUTE FUNCTION toolroute_refuse_change();
CREATE TRIGGER toolroute_journal_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON toolroute_journal
    FOR EACH STATEMENT EXECUTE FUNCTION toolroute_refuse_change();
