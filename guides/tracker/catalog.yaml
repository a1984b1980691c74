# Imported from OpenAPI. Review each operation: `sensitivity` is a guess from its method
# and name, and only you know which need `external`, `approval`, `idempotency` or `redact`.
version: 1
name: tracker
include: [long.yaml]

types:
  Priority: { enum: [low, normal, urgent] }
  Issue:
    type: object
    properties:
      id: integer
      title: string
      priority: Priority
      closed: boolean
      project: integer
      assignee: { type: string, nullable: true }

operations:
  search_issues:
    description: Search the issues of all your projects.
    sensitivity: read
    group: issues
    input:
      text: { type: string, optional: true, description: Part of the title. }
      closed:
        type: boolean
        optional: true
        description: Only closed issues, or only open ones.
    rest: GET /api/v1/issues
    output:
      type: array
      items:
        type: object
        properties:
          id: integer
          title: string
          closed: boolean
          assignee: { type: string, nullable: true, on_request: true }

  get_issue:
    description: Get an issue.
    sensitivity: read
    group: issues
    input:
      id: { type: integer, minimum: 0 }
    rest: GET /api/v1/issues/{id}
    output: Issue

  update_issue:
    description: Change an issue's title or priority.
    sensitivity: write
    group: issues
    input:
      id: { type: integer, minimum: 0 }
      priority: { type: Priority, optional: true, nullable: true }
      title: { type: string, optional: true, nullable: true }
    rest: PATCH /api/v1/issues/{id}
    output: Issue

  assign_issue:
    description: Assign an issue to someone.
    sensitivity: write
    group: issues
    input:
      id: { type: integer, minimum: 0 }
      name: string
    rest: PUT /api/v1/issues/{id}/assignee/{name}

  close_issue:
    description: Close an issue.
    sensitivity: write
    group: issues
    input:
      id: { type: integer, minimum: 0 }
    rest: POST /api/v1/issues/{id}/close

  add_comment:
    description: Comment on an issue.
    sensitivity: write
    group: comments
    input:
      id: { type: integer, minimum: 0 }
      text: string
    rest: POST /api/v1/issues/{id}/comments

  list_labels:
    description: List the labels.
    sensitivity: read
    group: labels
    rest: GET /api/v1/labels

  list_projects:
    description: List your projects.
    sensitivity: read
    group: projects
    rest: GET /api/v1/projects

  create_issue:
    description: Open an issue in a project.
    sensitivity: write
    group: issues
    input:
      id: { type: integer, minimum: 0 }
      priority: { type: Priority, optional: true }
      title: { type: string, description: "What is wrong, in one line." }
    rest: POST /api/v1/projects/{id}/issues
    output: Issue

  # Written by hand: the billing routes are not in the specification.
  get_invoice:
    description: Get one of your invoices.
    sensitivity: read
    input:
      number: { type: integer, minimum: 0 }
    rest: GET /api/v1/billing/invoices/{number}

ceremonies:
  administration:
    reason: Looks like administration, which is not for an agent.
    routes:
      - GET /api/v1/admin/issue-count
      - GET /api/v1/admin/users
      - DELETE /api/v1/admin/users/{name}

  sign_in:
    reason: Looks like sign-in, which is not for an agent.
    routes:
      - POST /api/v1/auth/guest
