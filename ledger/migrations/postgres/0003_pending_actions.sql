-- Finds a principal's actions that need approval, to count those that still wait.
CREATE INDEX toolroute_actions_needing_approval ON toolroute_actions (tenant, principal, id)
    WHERE needs_approval = 1;
