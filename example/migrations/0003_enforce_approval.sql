-- Whether the key's calls that need approval wait for the owner, in every channel.
ALTER TABLE api_keys ADD COLUMN enforce_approval BIGINT NOT NULL DEFAULT 0;
