-- The last change of the ledger that the stored mail agrees with.
CREATE TABLE feed_cursor (last_change BIGINT PRIMARY KEY);
INSERT INTO feed_cursor (last_change) VALUES (0);
