-- The locks are taken in the order in which a running server takes them, so that neither is aborted.
LOCK TABLE toolroute_states, toolroute_key_links, toolroute_effects IN ACCESS EXCLUSIVE MODE;

-- Two tables get new names. A server of release 0.1 then fails on each call that needs an action, and
-- so cannot decide one by its own rules. Its plain keyed calls go on working.
ALTER TABLE toolroute_action_salt RENAME TO toolroute_salt;
ALTER TABLE toolroute_bindings RENAME TO toolroute_calls;

-- What "the same call" last led to: an action, or the operation that held an agent's call up.
-- `owed` counts the agent's callers who have not been told how it ended.
ALTER TABLE toolroute_calls RENAME COLUMN action_id TO record_id;
ALTER TABLE toolroute_calls ADD COLUMN earlier_id TEXT;
ALTER TABLE toolroute_calls ADD COLUMN owed BIGINT NOT NULL DEFAULT 0;
ALTER TABLE toolroute_calls ADD COLUMN answered_at BIGINT;

ALTER TABLE toolroute_states ADD COLUMN action_id TEXT;
ALTER TABLE toolroute_key_links ADD COLUMN target_fingerprint TEXT;
ALTER TABLE toolroute_effects ADD COLUMN call_digest TEXT NOT NULL DEFAULT '';
ALTER TABLE toolroute_effects ADD COLUMN key_ids TEXT NOT NULL DEFAULT '{}';

-- The tools in `local_effects` whose handlers have been seen to succeed without `Attempt::commit`.
CREATE TABLE toolroute_nonlocal_tools (name TEXT PRIMARY KEY);

-- Each operation that can still change names the action that it was started for.
UPDATE toolroute_states SET action_id = (SELECT id FROM toolroute_actions a WHERE a.key_digest = toolroute_states.key_digest)
WHERE state NOT IN ('completed', 'failed') AND key_digest IN (
    SELECT a.key_digest FROM toolroute_actions a
    WHERE EXISTS (SELECT 1 FROM toolroute_action_events WHERE action_id = a.id AND kind = 'started')
        AND NOT EXISTS (SELECT 1 FROM toolroute_action_events WHERE action_id = a.id AND code = 'operation_key_reused'));

UPDATE toolroute_calls SET earlier_id = (
    SELECT s.operation_id FROM toolroute_actions a JOIN toolroute_actions b ON b.id = a.replaces
    JOIN toolroute_states s ON s.key_digest = b.key_digest WHERE a.id = toolroute_calls.record_id);

-- An unsettled operation of a granted call holds up the same call.
INSERT INTO toolroute_effects (operation_id, digest, call_digest, milliseconds, is_private)
SELECT s.operation_id, c.digest, c.digest, 0, 0
FROM toolroute_calls c JOIN toolroute_actions a ON a.id = c.record_id
JOIN toolroute_actions ran ON ran.id = a.id OR ran.id = a.replaces
JOIN toolroute_states s ON s.key_digest = ran.key_digest WHERE s.state IN ('running', 'uncertain')
ON CONFLICT (operation_id) DO UPDATE SET call_digest = excluded.call_digest;

-- The latest action of each of the agent's calls, with the callers that it has put off. If it has
-- been in doubt, one more caller is expected unless a repeat has been given the outcome since.
INSERT INTO toolroute_calls (digest, record_id, owed, answered_at)
SELECT subject_digest, id, CASE WHEN deferred > 0 THEN deferred ELSE untold END, CASE WHEN deferred > 0 THEN answered_at END
FROM (
    SELECT a.subject_digest, a.id,
        sum(CASE e.code WHEN 'call_deferred' THEN 1 WHEN 'call_answered' THEN -1 ELSE 0 END) AS deferred,
        max(CASE WHEN e.code = 'call_answered' THEN e.recorded_at END) AS answered_at,
        CASE WHEN coalesce(max(CASE WHEN e.kind = 'started' OR e.outcome = 'uncertain' OR e.code IN
                ('reconciled', 'late_result', 'operation_in_progress', 'operation_uncertain') THEN e.entry END), -1)
            > coalesce(max(CASE WHEN e.code IN ('call_answered', 'action_completed', 'action_failed') OR e.outcome IN
                ('completed', 'failed') AND coalesce(e.code, '') NOT IN ('reconciled', 'late_result') THEN e.entry END), -1)
            THEN 1 ELSE 0 END AS untold
    FROM toolroute_actions a LEFT JOIN toolroute_action_events e ON e.action_id = a.id
    WHERE a.scope <> 'request' AND EXISTS (SELECT 1 FROM toolroute_payloads WHERE operation_id = a.id)
        AND NOT EXISTS (SELECT 1 FROM toolroute_actions b WHERE b.subject_digest = a.subject_digest AND b.ordinal > a.ordinal)
    GROUP BY a.subject_digest, a.id
) latest;

-- An action follows its operation. An attempt that had no effect gives the grant back.
CREATE FUNCTION toolroute_action_attempted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO toolroute_changes (recorded_at, tenant, id, name, kind)
    VALUES (CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT), NEW.tenant, NEW.action_id, NEW.name,
        CASE WHEN NEW.state = 'running' THEN 'action_started' ELSE 'action_ended' END);
    DELETE FROM toolroute_open_actions WHERE id = NEW.action_id AND NEW.state IN ('completed', 'failed');
    UPDATE toolroute_open_actions SET stage = CASE WHEN NEW.state IN ('rejected', 'did_not_happen') THEN 'granted' ELSE 'started' END
    WHERE id = NEW.action_id;
    RETURN NULL;
END
$$;
CREATE TRIGGER toolroute_operation_of_action_added AFTER INSERT ON toolroute_states
    FOR EACH ROW WHEN (NEW.action_id IS NOT NULL) EXECUTE FUNCTION toolroute_action_attempted();
CREATE TRIGGER toolroute_operation_of_action_changed AFTER UPDATE ON toolroute_states
    FOR EACH ROW WHEN (NEW.action_id IS NOT NULL AND (NEW.state <> OLD.state OR OLD.action_id IS NULL))
    EXECUTE FUNCTION toolroute_action_attempted();

-- A payload can be found by the provider's reference, which the journal may not hold unless it is an
-- identifier, and by a digest that calls with one effect share. Retention deletes both with it.
ALTER TABLE toolroute_payloads ADD COLUMN reference TEXT;
ALTER TABLE toolroute_payloads ADD COLUMN likeness TEXT;
UPDATE toolroute_payloads SET reference = CAST(replace(details, '\u0000', '\ufffd') AS json) ->> 'reference'
WHERE details LIKE '%"reference":%' AND EXISTS (SELECT 1 FROM toolroute_journal j
    WHERE j.operation_id = toolroute_payloads.operation_id AND j.entry = toolroute_payloads.entry AND j.reference IS NULL);
CREATE INDEX toolroute_payloads_by_reference ON toolroute_payloads (substr(reference, 1, 200)) WHERE reference IS NOT NULL;
CREATE INDEX toolroute_payloads_by_likeness ON toolroute_payloads (likeness, operation_id) WHERE likeness IS NOT NULL;

-- Lists are in the order of ids, which begin with a time. If it was not an operation's first attempt
-- that ran, this is the id that it would have got then.
ALTER TABLE toolroute_states ADD COLUMN rerun_id TEXT COLLATE "C";
UPDATE toolroute_states SET rerun_id = (
    SELECT 'op_' || lpad(to_hex(j.recorded_at * 1000 + 999), 14, '0') || substr(j.operation_id, 18) FROM toolroute_journal j
    WHERE j.operation_id = toolroute_states.operation_id AND j.attempt = toolroute_states.holder AND j.kind = 'attempt')
WHERE holder > 1;
CREATE INDEX toolroute_states_by_rerun ON toolroute_states (tenant, rerun_id) WHERE rerun_id IS NOT NULL;
CREATE FUNCTION toolroute_note_rerun() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.rerun_id = 'op_' || lpad(to_hex(CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT) * 1000 + 999), 14, '0')
        || substr(NEW.operation_id, 18);
    RETURN NEW;
END
$$;
CREATE TRIGGER toolroute_operation_rerun BEFORE UPDATE ON toolroute_states
    FOR EACH ROW WHEN (NEW.holder > 1 AND NEW.holder <> OLD.holder) EXECUTE FUNCTION toolroute_note_rerun();
