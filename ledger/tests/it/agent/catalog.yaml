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
