version: 1
name: office
check_handlers: false
scopes:
  staff: [floor]
operations:
  look:
    description: Look at a file.
    sensitivity: read
    input: { id: string }
    rest: GET /files/{id}
  peek:
    description: Look at a sealed file.
    sensitivity: read
    approval: required
    rest: GET /sealed
  print:
    description: Print a page.
    sensitivity: write
    rest: POST /prints
  shred:
    description: Shred a file.
    sensitivity: destructive
    approval: required
    input: { id: string }
    rest: DELETE /files/{id}
  order:
    description: Order paper.
    sensitivity: write
    idempotency: key
    rest: POST /orders
  pay:
    description: Pay a bill.
    sensitivity: write
    idempotency: key
    approval: required
    input:
      amount: integer
      currency: { type: string, default: eur }
      memo: { type: string, private: true, optional: true }
    rest: POST /payments
  lock:
    description: Lock the floor's doors.
    sensitivity: write
    approval: required
    rest: POST /floors/{key.floor}/lock
  dim:
    description: Dim the lights.
    sensitivity: write
    idempotency: natural
    rest: PUT /lights
  post:
    description: Post a letter.
    sensitivity: write
    idempotency: own_key
    approval: client
    input:
      operation_key: { type: string, in: body }
    rest: POST /letters
  scan:
    description: File a scan.
    sensitivity: write
    approval: required
    encoding: multipart
    input: { page: bytes }
    rest: POST /scans
  browse:
    description: Look at several files. Many need approval.
    sensitivity: read
    approval: { when: { limit: { minimum: 101 } } }
    input: { limit: { type: integer, minimum: 0 } }
    rest: GET /files
