# Every route has the same handler, which each test scripts.
version: 1
name: results
types:
  Person:
    type: object
    properties:
      name: string
      email: { type: string, on_request: true }
  Comment:
    type: object
    properties:
      body: { type: string, on_request: true }
      replies: { type: array, items: Comment, optional: true }
operations:
  list_issues:
    description: List issues.
    sensitivity: read
    rest: GET /issues
    redact: [/issues/*/author/name, /token]
    input:
      limit: { type: integer, maximum: 100, optional: true }
      open: { type: boolean, optional: true }
      order: { type: string, enum: [newest, oldest], default: newest }
    output:
      type: object
      properties:
        issues:
          type: array
          items:
            type: object
            properties:
              id: { type: integer, minimum: 1, description: The issue's number. }
              state: { type: string, enum: [open, closed], optional: true }
              body: { type: string, on_request: true, optional: true }
              author: { type: Person, optional: true }
              comments: { type: array, items: Comment, optional: true }
              extra: { type: any, optional: true }
        next: { type: string, nullable: true, format: uri }
  create_issue:
    description: Create an issue.
    sensitivity: write
    rest: POST /issues
    max_result_bytes: 2000
    output:
      type: object
      properties:
        id: integer
        score: { type: number, optional: true }
        created: { type: string, format: date-time, optional: true }
        labels: { type: array, items: string, optional: true }
        author: { type: Person, nullable: true, optional: true }
        comments: { type: array, items: Comment, optional: true }
        extra: { type: any, optional: true }
        event:
          optional: true
          oneOf:
            - { type: object, properties: { kind: { const: opened }, by: string } }
            - { type: object, properties: { kind: { const: paid }, cents: integer } }
  add_labels:
    description: Add labels, and list them all.
    sensitivity: write
    rest: POST /labels
    max_result_bytes: 2000
    output: { type: array, items: string }
  export:
    description: Whatever the API answers.
    sensitivity: read
    rest: GET /export
  upload:
    description: Start an upload.
    sensitivity: write
    rest: POST /uploads
    redact: [/secret]
    response_headers: [Location, X-Next-Page]
  pay:
    description: Pay once.
    sensitivity: write
    idempotency: key
    rest: POST /payments
    response_headers: [Link, X-Receipt]
    output: { type: object, properties: { id: integer, memo: { type: string, on_request: true } } }
  find_order:
    description: Find an order.
    sensitivity: read
    rest: GET /orders/{id}
    max_result_bytes: 90000
    input:
      id: integer
      currency: { type: string, optional: true }
    error_output: { type: object, properties: { reason: string } }
  cancel_order:
    description: Cancel an order.
    sensitivity: write
    rest: POST /orders/{id}/cancel
    max_result_bytes: 1000
    input:
      id: integer
      reason: { type: string, optional: true }
  tail_log:
    description: Follow the log.
    sensitivity: read
    rest: GET /log
    output: { type: array, items: { type: object, properties: { level: string } } }
