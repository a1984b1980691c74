# Tools that are more than one quick request.
version: 1
name: long
scopes:
  member: []
  guest: []
types:
  Export:
    type: object
    properties:
      id: string
      state: { type: string, enum: [running, finished, failed] }
operations:
  find_issue:
    description: Find an issue by its name.
    sensitivity: read
    input: { name: string }
    rest: GET /issues
    redact: [/token]
    output: { type: object, properties: { title: string } }
  update_issue:
    description: Change an issue by its row id.
    sensitivity: write
    idempotency: key
    listed: false
    input: { id: string, state: { type: string, enum: [open, closed] } }
    rest: POST /issues/{id}
    only: [member]
  pay:
    description: Pay a bounty.
    sensitivity: write
    approval: { when: { cents: { minimum: 100 } } }
    input: { cents: { type: integer, minimum: 0 } }
    rest: POST /payments
  close_issue:
    description: Close an issue by its name.
    sensitivity: write
    idempotency: key
    input: { name: string }
    rest: POST /tools/close-issue
    calls: [find_issue, update_issue]
  show_issue:
    description: Show an issue by its name.
    sensitivity: read
    input: { name: string }
    rest: GET /tools/show-issue
    calls: [find_issue]
  reward:
    description: Pay the usual bounty.
    sensitivity: write
    approval: required
    rest: POST /tools/reward
    calls: [pay]
  start_export:
    description: Start an export.
    sensitivity: write
    idempotency: key
    input: { project: string, milliseconds: integer }
    rest: POST /projects/{project}/exports
    job:
      status: get_export
      arguments: { id: /export_id }
      done: { state: { const: finished } }
      failed: { state: { enum: [failed] } }
      wait: 3s
  start_report:
    description: Start a report, with the usual wait.
    sensitivity: write
    input: { project: string, milliseconds: integer }
    rest: POST /projects/{project}/reports
    job:
      status: get_report
      arguments: { id: /export_id }
      done: { /state: { const: finished } }
  get_export:
    description: Tell how an export stands.
    sensitivity: read
    input: { project: string, id: string }
    rest: GET /projects/{project}/exports/{id}
    output: Export
  get_report:
    description: Tell how a report stands.
    sensitivity: read
    input: { project: string, id: string }
    rest: GET /projects/{project}/reports/{id}
    timeout: 5m
  rescan:
    description: Scan for some tenths of a second.
    sensitivity: write
    timeout: 5m
    input: { tenths: { type: integer, minimum: 0 } }
    rest: POST /rescan
ceremonies:
  rotate:
    reason: A person rotates keys.
    routes: [POST /issues/rotate]
