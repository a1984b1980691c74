# The tools of docs/long-tools.md.
operations:
  close_issue_by_name:
    description: Close an issue by its name, such as LIF-1.
    sensitivity: write
    input: { name: string }
    rest: POST /api/v1/tools/close-issue
    calls: [find_issue, close_issue]

  find_issue:
    description: Find an issue by its name.
    sensitivity: read
    listed: false
    input: { name: string }
    rest: GET /api/v1/issue-names/{name}

  start_export:
    description: Export all your issues.
    sensitivity: write
    rest: POST /api/v1/exports
    job:
      status: get_export
      arguments: { id: /export_id }
      done: { state: { const: finished } }

  get_export:
    description: Tell how an export stands.
    sensitivity: read
    input:
      id: { type: integer, minimum: 0 }
    rest: GET /api/v1/exports/{id}

  rescan:
    description: Rebuild the search index of your issues.
    sensitivity: write
    idempotency: natural
    timeout: 5m
    rest: POST /api/v1/rescan

  stream_issues:
    description: Read your issues as the API streams them.
    sensitivity: read
    rest: GET /api/v1/issue-stream
    output: { type: array, items: { type: object, properties: { id: integer, title: string } } }
