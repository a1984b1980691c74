version: 1
name: tracker
operations:
  find_issue: { description: Find., sensitivity: read, rest: GET /issues }
  update_issue: { description: Update., sensitivity: write, idempotency: key, rest: POST /issues }
  delete_issue: { description: Delete., sensitivity: destructive, rest: DELETE /issues }
  publish: { description: Publish., sensitivity: write, approval: required, rest: POST /publish }
  close_issue:
    description: Close.
    sensitivity: write
    approval: { when: { name: { const: LIF-1 } } }
    input: { name: { type: string, enum: [LIF-1, LIF-2] } }
    rest: POST /tools/close
    calls: [find_isue, update_issue, delete_issue, publish, close_issue]
  show_issue:
    description: Show.
    sensitivity: read
    rest: GET /issues
    calls: [find_issue]
