-- A database of the first release, as sqlite3's .dump prints it. Never regenerate it.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE _sqlx_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BLOB NOT NULL,
    execution_time BIGINT NOT NULL
);
INSERT INTO _sqlx_migrations VALUES(1,'mailroom','2026-12-26 04:37:33',1,X'2d4283611d5e0f8c64babeb8492dce4aeeb214ea0f693b3370ce8ac80c1ee9c4f7d2d885162789ae51e5aa43d1d6f26c',3519119);
INSERT INTO _sqlx_migrations VALUES(2,'connections','2026-12-26 04:37:33',1,X'8401ff7ac1c2582a73a2e9f2e25c7bb02505c4ba4187286ddcc34b91aed1cf963c6578511eb661187a8c8b70c646c0cb',2462502);
CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    default_project_id TEXT NOT NULL,
    quota BIGINT NOT NULL,
    sent BIGINT NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
);
INSERT INTO workspaces VALUES('wsp_066381ffcc447c320081a9f6d3','Demo','prj_066381ffcc44f7ccbeae16f3cb',100000,1,'2026-12-26T04:37:33.772Z');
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
INSERT INTO owners VALUES('wsp_066381ffcc447c320081a9f6d3','Demo owner','ca808156f39f2a1ce09e69f59ff3a8ea400df377b4aee2a3e1bba693e0a98efb');
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name TEXT NOT NULL,
    sent BIGINT NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
);
INSERT INTO projects VALUES('prj_066381ffcc44f7ccbeae16f3cb','wsp_066381ffcc447c320081a9f6d3','Default',1,'2026-12-26T04:37:33.772Z');
CREATE TABLE inboxes (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id),
    address TEXT NOT NULL UNIQUE,
    display_name TEXT,
    sent BIGINT NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
);
INSERT INTO inboxes VALUES('inb_066381ffcc4eca21a3b63a46e2','prj_066381ffcc44f7ccbeae16f3cb','demo7943ce75@mailroom.test',NULL,1,'2026-12-26T04:37:33.774Z');
CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id TEXT REFERENCES projects (id),
    inbox_id TEXT REFERENCES inboxes (id) ON DELETE CASCADE,
    permissions TEXT NOT NULL,
    created_at TEXT NOT NULL
);
INSERT INTO api_keys VALUES('key_066381ffcc4d73fd70175aee30','e907d54d7c65a59c63758d9427e932ae257989799876e429120ddfe334aaaf91','wsp_066381ffcc447c320081a9f6d3',NULL,NULL,'["read_projects","write_projects","read_inboxes","write_inboxes","read_messages","send_messages","read_usage","read_connections","run_app_tools"]','2026-12-26T04:37:33.774Z');
INSERT INTO api_keys VALUES('key_066381ffcc4f7eb7f140fb4a47','00a350d191b6b65d787e30d8746967400cdc2d58f00ee6394d9fa457222fb100','wsp_066381ffcc447c320081a9f6d3','prj_066381ffcc44f7ccbeae16f3cb',NULL,'["read_projects","write_projects","read_inboxes","write_inboxes","read_messages","send_messages","read_usage","read_connections","run_app_tools"]','2026-12-26T04:37:33.774Z');
INSERT INTO api_keys VALUES('key_066381ffcc4ffb098a92951729','e5687312be1873c6b4f504d42fb79a758060048d3e989a3fb21e765943722e59','wsp_066381ffcc447c320081a9f6d3','prj_066381ffcc44f7ccbeae16f3cb','inb_066381ffcc4eca21a3b63a46e2','["read_projects","write_projects","read_inboxes","write_inboxes","read_messages","send_messages","read_usage","read_connections","run_app_tools"]','2026-12-26T04:37:33.774Z');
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
INSERT INTO messages VALUES('msg_066381ffccb55e070e91249a69','inb_066381ffcc4eca21a3b63a46e2','demo7943ce75@mailroom.test','["demo7943ce75@mailroom.test"]','Lunch','Noon?',1,1,0,'op_066381ffcc9c6b186e81e1b8f10f9e92','2026-12-26T04:37:33.802Z');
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
INSERT INTO sends VALUES('op_066381ffcc9c6b186e81e1b8f10f9e92',1,'accepted','msg_066381ffccb55e070e91249a69','wsp_066381ffcc447c320081a9f6d3','prj_066381ffcc44f7ccbeae16f3cb','inb_066381ffcc4eca21a3b63a46e2');
CREATE TABLE attachments (
    id TEXT PRIMARY KEY,
    message_id TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
    filename TEXT NOT NULL,
    content_type TEXT NOT NULL,
    content BYTEA NOT NULL
);
CREATE TABLE connections (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    toolkit TEXT NOT NULL,
    account TEXT NOT NULL,
    credential TEXT NOT NULL,
    revision BIGINT NOT NULL
);
CREATE TABLE console_sessions (
    secret_hash TEXT PRIMARY KEY,
    owner_token_hash TEXT NOT NULL,
    expires_at TEXT NOT NULL
);
INSERT INTO console_sessions VALUES('c360b8356330d964890317d210c229e0cde5651b1a9235a0f09ffdfdf8276900','ca808156f39f2a1ce09e69f59ff3a8ea400df377b4aee2a3e1bba693e0a98efb','2026-12-26T16:37:33.778Z');
CREATE TABLE toolroute_migrations (version BIGINT PRIMARY KEY);
INSERT INTO toolroute_migrations VALUES(1);
INSERT INTO toolroute_migrations VALUES(2);
CREATE TABLE toolroute_operations (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    principal TEXT NOT NULL,
    key_digest TEXT NOT NULL UNIQUE,
    task_digest TEXT,
    channel TEXT NOT NULL,
    created_at BIGINT NOT NULL
) WITHOUT ROWID;
INSERT INTO toolroute_operations VALUES('op_066381ffcc9c6b186e81e1b8f10f9e92','wsp_066381ffcc447c320081a9f6d3','workspace','f9bb817aa809463efac0638218b1143c08bfbe4a6de9b9cd53a94d0547e5bd14',NULL,'mcp',1798259853795);
CREATE TABLE toolroute_journal (
    operation_id TEXT NOT NULL REFERENCES toolroute_operations (id),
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
) WITHOUT ROWID;
INSERT INTO toolroute_journal VALUES('op_066381ffcc9c6b186e81e1b8f10f9e92',1,1,'attempt',1798259853795,'send_message','mcp','key_066381ffcc4d73fd70175aee30',NULL,'ran',NULL,NULL,NULL);
INSERT INTO toolroute_journal VALUES('op_066381ffcc9c6b186e81e1b8f10f9e92',1,2,'result',1798259853806,NULL,NULL,NULL,NULL,'completed',202,NULL,NULL);
CREATE TABLE toolroute_states (
    operation_id TEXT PRIMARY KEY,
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
) WITHOUT ROWID;
INSERT INTO toolroute_states VALUES('op_066381ffcc9c6b186e81e1b8f10f9e92','f9bb817aa809463efac0638218b1143c08bfbe4a6de9b9cd53a94d0547e5bd14','wsp_066381ffcc447c320081a9f6d3','send_message','completed','992a91eba4da069be73c994aa9ec9c0f','6c4342fc597d8ed04c9ee371e12a80b00b88017ca7078db1b5510f9ec58898dc',1,1798259883795,2,202,NULL,1,2);
CREATE TABLE toolroute_payloads (
    operation_id TEXT NOT NULL,
    entry BIGINT NOT NULL,
    tenant TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    details TEXT NOT NULL,
    headers TEXT,
    body BLOB,
    PRIMARY KEY (operation_id, entry)
);
INSERT INTO toolroute_payloads VALUES('op_066381ffcc9c6b186e81e1b8f10f9e92',1,'wsp_066381ffcc447c320081a9f6d3',1798259853795,'{"arguments":{"inbox_id":"inb_066381ffcc4eca21a3b63a46e2","subject":"Lunch","text":"[private]","to":["demo7943ce75@mailroom.test"]}}',NULL,NULL);
INSERT INTO toolroute_payloads VALUES('op_066381ffcc9c6b186e81e1b8f10f9e92',2,'wsp_066381ffcc447c320081a9f6d3',1798259853806,'{"response":{"id":"msg_066381ffccb55e070e91249a69","operation_id":"op_066381ffcc9c6b186e81e1b8f10f9e92","status":"accepted"}}',replace('content-type: application/json\n','\n',char(10)),X'7b226964223a226d73675f3036363338316666636362353565303730653931323439613639222c226f7065726174696f6e5f6964223a226f705f3036363338316666636339633662313836653831653162386631306639653932222c22737461747573223a226163636570746564227d');
INSERT INTO toolroute_payloads VALUES('act_066381ffccd6d45307678962d64c8b93552ad66fe4f4f8',0,'wsp_066381ffcc447c320081a9f6d3',1798259853814,'{"exact_arguments":"{\"inbox_id\":\"inb_066381ffcc4eca21a3b63a46e2\",\"subject\":\"Lunch\",\"text\":\"Or one?\",\"to\":[\"demo7943ce75@mailroom.test\"]}","operation_key":"04edd576-7942-4e8c-a290-1864e0213f2e","task":"chat-1","purpose":"Help the customer"}',NULL,NULL);
CREATE TABLE toolroute_retention (
    tenant TEXT PRIMARY KEY,
    milliseconds BIGINT NOT NULL
);
INSERT INTO toolroute_retention VALUES('wsp_066381ffcc447c320081a9f6d3',3153600000000);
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
INSERT INTO toolroute_actions VALUES('act_066381ffccd6d45307678962d64c8b93552ad66fe4f4f8','wsp_066381ffcc447c320081a9f6d3','workspace','["workspace"]','send_message','058f01c2dae6c9deca4e3f0801bfb746cede0872404319f65cd4c1bfc15ef09a',0,'ef3683fb1618fe443d453e648f98cb261ca21b52b9c9d755d6a45e77db50c62c',1,NULL,1798259853809);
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
CREATE TABLE toolroute_action_salt (salt TEXT NOT NULL);
INSERT INTO toolroute_action_salt VALUES('68705b8155fb67d78f7232dfb2ff7909');
CREATE INDEX projects_by_workspace ON projects (workspace_id);
CREATE INDEX inboxes_by_project ON inboxes (project_id);
CREATE INDEX messages_by_inbox ON messages (inbox_id, id);
CREATE INDEX messages_by_operation ON messages (operation_id);
CREATE INDEX attachments_by_message ON attachments (message_id);
CREATE INDEX connections_by_workspace ON connections (workspace_id);
CREATE INDEX toolroute_operations_by_principal ON toolroute_operations (tenant, principal, id);
CREATE INDEX toolroute_operations_by_task ON toolroute_operations (tenant, task_digest, id)
    WHERE task_digest IS NOT NULL;
CREATE INDEX toolroute_states_by_tenant ON toolroute_states (tenant, operation_id);
CREATE INDEX toolroute_states_by_state ON toolroute_states (tenant, state, operation_id);
CREATE INDEX toolroute_states_unsettled ON toolroute_states (operation_id)
    WHERE state IN ('running', 'uncertain');
CREATE INDEX toolroute_payloads_by_tenant ON toolroute_payloads (tenant, created_at);
CREATE INDEX toolroute_payloads_by_age ON toolroute_payloads (created_at);
CREATE INDEX toolroute_actions_by_tenant ON toolroute_actions (tenant, id);
CREATE TRIGGER toolroute_operations_no_update BEFORE UPDATE ON toolroute_operations
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_operations_no_delete BEFORE DELETE ON toolroute_operations
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_journal_no_update BEFORE UPDATE ON toolroute_journal
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_journal_no_delete BEFORE DELETE ON toolroute_journal
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_operations_no_replace BEFORE INSERT ON toolroute_operations
WHEN EXISTS (SELECT 1 FROM toolroute_operations WHERE id = NEW.id OR key_digest = NEW.key_digest)
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_journal_no_replace BEFORE INSERT ON toolroute_journal
WHEN EXISTS (
    SELECT 1 FROM toolroute_journal
    WHERE operation_id = NEW.operation_id AND attempt = NEW.attempt AND entry = NEW.entry
)
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_actions_no_update BEFORE UPDATE ON toolroute_actions
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_actions_no_delete BEFORE DELETE ON toolroute_actions
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_action_events_no_update BEFORE UPDATE ON toolroute_action_events
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_action_events_no_delete BEFORE DELETE ON toolroute_action_events
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER toolroute_actions_no_replace BEFORE INSERT ON toolroute_actions
WHEN EXISTS (
    SELECT 1 FROM toolroute_actions
    WHERE id = NEW.id OR key_digest = NEW.key_digest OR (subject_digest = NEW.subject_digest AND ordinal = NEW.ordinal)
)
BEGIN SELECT RAISE(IGNORE); END;
CREATE TRIGGER toolroute_action_events_no_replace BEFORE INSERT ON toolroute_action_events
WHEN EXISTS (SELECT 1 FROM toolroute_action_events WHERE action_id = NEW.action_id AND entry = NEW.entry)
BEGIN SELECT RAISE(IGNORE); END;
COMMIT;
