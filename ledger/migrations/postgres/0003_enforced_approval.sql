-- The locks are taken in the order in which a running server takes them, so that neither is aborted.
LOCK TABLE toolroute_states IN ACCESS EXCLUSIVE MODE;
LOCK TABLE toolroute_action_events IN SHARE ROW EXCLUSIVE MODE;

-- Who let an attempt run: the action and its approver, and whoever allowed it to repeat an effect.
ALTER TABLE toolroute_journal ADD COLUMN action_id TEXT;
ALTER TABLE toolroute_journal ADD COLUMN approver TEXT;
ALTER TABLE toolroute_journal ADD COLUMN repeat_allowed_by TEXT;

-- From then on, an action that no one has decided can no longer be granted.
ALTER TABLE toolroute_actions ADD COLUMN expires_at BIGINT;

-- The latest action that the layer made for a request. A row is deleted with that action's payload.
CREATE TABLE toolroute_bindings (
    digest TEXT PRIMARY KEY,
    action_id TEXT COLLATE "C" NOT NULL
);

-- A granted call runs under its action's key. This leads there from each key that a client sent it with.
CREATE TABLE toolroute_key_links (
    key_digest TEXT PRIMARY KEY,
    target_digest TEXT NOT NULL,
    salt TEXT NOT NULL,
    fingerprint TEXT NOT NULL
);

-- What each operation with `same_effect` does, for as long as that can refuse another.
-- `repeated_by` is the operation that ran under a person's allowance of one repeat.
CREATE TABLE toolroute_effects (
    operation_id TEXT COLLATE "C" PRIMARY KEY,
    digest TEXT NOT NULL,
    milliseconds BIGINT NOT NULL,
    is_private BIGINT NOT NULL,
    allowed_by TEXT,
    allowed_until BIGINT,
    repeated_by TEXT COLLATE "C"
);
CREATE INDEX toolroute_effects_by_digest ON toolroute_effects (digest);
