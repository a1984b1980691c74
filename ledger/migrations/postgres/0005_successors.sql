-- Finds the actions that revise or repeat an action.
CREATE INDEX toolroute_actions_by_predecessor ON toolroute_actions (replaces, id) WHERE replaces IS NOT NULL;
