-- The actions that wait for a person, or hold a grant that has had no effect. It stays small, so
-- that counting them reads no history. `stage` is `pending`, `granted`, `started` or `uncertain`.
CREATE TABLE toolroute_open_actions (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT NOT NULL,
    principal TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    stage TEXT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX toolroute_open_actions_by_tenant ON toolroute_open_actions (tenant, stage, id);
CREATE INDEX toolroute_open_actions_by_expiry ON toolroute_open_actions (expires_at);
INSERT INTO toolroute_open_actions
SELECT a.id, a.tenant, a.principal, a.name, a.created_at, coalesce(e.kind, 'pending'), coalesce(e.until, a.expires_at)
FROM toolroute_actions a LEFT JOIN toolroute_action_events e ON e.action_id = a.id AND e.kind = 'granted'
WHERE a.needs_approval = 1 AND (e.until IS NULL OR e.until > CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT))
    AND NOT EXISTS (SELECT 1 FROM toolroute_action_events
        WHERE action_id = a.id AND kind NOT IN ('granted', 'blocked', 'started')
            AND (outcome IS NULL OR outcome <> 'rejected'))
    AND (SELECT count(*) FROM toolroute_action_events WHERE action_id = a.id AND kind = 'started')
        = (SELECT count(*) FROM toolroute_action_events WHERE action_id = a.id AND outcome IS NOT NULL)
ON CONFLICT DO NOTHING;

CREATE INDEX toolroute_states_by_reference ON toolroute_states (reference) WHERE reference IS NOT NULL;

-- The attempt, if any, whose handler commits its effect together with a row of the table below.
ALTER TABLE toolroute_states ADD COLUMN local_attempt BIGINT NOT NULL DEFAULT 0;

-- Whoever inserts an attempt's row first decides it: the handler with its effect, or the ledger without.
CREATE TABLE toolroute_local_effects (
    operation_id TEXT COLLATE "C" NOT NULL,
    attempt BIGINT NOT NULL,
    conclusion TEXT NOT NULL,
    finding TEXT NOT NULL,
    PRIMARY KEY (operation_id, attempt)
);

-- When the background reconciler may next ask about an uncertain attempt.
CREATE TABLE toolroute_inquiries (
    operation_id TEXT COLLATE "C" NOT NULL,
    attempt BIGINT NOT NULL,
    tries BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    PRIMARY KEY (operation_id, attempt)
);

-- The feed. Transactions commit out of the order of `arrival`, so a row gets its `position` only
-- when a reader finds it committed.
CREATE TABLE toolroute_changes (
    arrival BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    position BIGINT,
    recorded_at BIGINT NOT NULL,
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL
);
CREATE INDEX toolroute_changes_by_position ON toolroute_changes (position, arrival);

-- Triggers fill it, so that it also has the changes of a process that still runs an older release.
CREATE FUNCTION toolroute_action_added() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO toolroute_changes (recorded_at, tenant, id, name, kind)
    VALUES (NEW.created_at, NEW.tenant, NEW.id, NEW.name,
        CASE WHEN NEW.needs_approval = 1 THEN 'action_pending' ELSE 'action_proposed' END);
    INSERT INTO toolroute_open_actions
    SELECT NEW.id, NEW.tenant, NEW.principal, NEW.name, NEW.created_at, 'pending', NEW.expires_at
    WHERE NEW.needs_approval = 1;
    RETURN NULL;
END
$$;
CREATE TRIGGER toolroute_action_added AFTER INSERT ON toolroute_actions
    FOR EACH ROW EXECUTE FUNCTION toolroute_action_added();

CREATE FUNCTION toolroute_action_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO toolroute_changes (recorded_at, tenant, id, name, kind)
    SELECT NEW.recorded_at, tenant, id, name, 'action_' || replace(NEW.kind, 'replayed', 'ended')
    FROM toolroute_actions WHERE id = NEW.action_id;
    -- An attempt that was rejected, or is found not to have happened, gives the grant back.
    DELETE FROM toolroute_open_actions WHERE id = NEW.action_id AND (NEW.kind IN ('refused', 'replaced')
        OR NEW.outcome = 'completed' OR NEW.outcome = 'failed' AND coalesce(NEW.code, '') <> 'reconciled');
    UPDATE toolroute_open_actions SET
        stage = CASE
            WHEN NEW.kind = 'granted' OR NEW.outcome = 'failed' THEN 'granted'
            WHEN stage = 'started' AND NEW.outcome = 'rejected' THEN 'granted'
            WHEN stage = 'granted' AND NEW.kind = 'started' THEN 'started'
            ELSE 'uncertain' END,
        expires_at = CASE WHEN NEW.kind = 'granted' THEN NEW.until ELSE expires_at END
    WHERE id = NEW.action_id;
    RETURN NULL;
END
$$;
CREATE TRIGGER toolroute_action_changed AFTER INSERT ON toolroute_action_events
    FOR EACH ROW WHEN (NEW.kind <> 'blocked') EXECUTE FUNCTION toolroute_action_changed();

CREATE FUNCTION toolroute_operation_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO toolroute_changes (recorded_at, tenant, id, name, kind)
    VALUES (CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT), NEW.tenant, NEW.operation_id, NEW.name, NEW.state);
    RETURN NULL;
END
$$;
-- A row without entries only holds the key's lock, and is no operation yet.
CREATE TRIGGER toolroute_operation_added AFTER INSERT ON toolroute_states
    FOR EACH ROW WHEN (NEW.entries > 0) EXECUTE FUNCTION toolroute_operation_changed();
CREATE TRIGGER toolroute_operation_changed AFTER UPDATE ON toolroute_states
    FOR EACH ROW WHEN (NEW.state <> OLD.state OR OLD.entries = 0 AND NEW.entries > 0)
    EXECUTE FUNCTION toolroute_operation_changed();

-- An older release knows nothing of local effects, and must not free the key of one that may have happened.
CREATE FUNCTION toolroute_guard_local_effect() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT 1 FROM toolroute_local_effects
        WHERE operation_id = OLD.operation_id AND attempt = OLD.holder AND conclusion <> 'happened') THEN
        RAISE EXCEPTION 'only a newer release can settle this operation, whose effect is local';
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER toolroute_guard_local_effect AFTER UPDATE ON toolroute_states FOR EACH ROW
WHEN (OLD.holder > 0 AND OLD.local_attempt = OLD.holder AND OLD.state IN ('running', 'uncertain')
    AND (NEW.state = 'did_not_happen' OR NEW.holder <> OLD.holder))
EXECUTE FUNCTION toolroute_guard_local_effect();
