# Neither handler agrees with its operation, and nothing here asks for the check.
version: 1
name: drifted
operations:
  update_note:
    description: Change a note.
    sensitivity: write
    input: { title: { type: string, optional: true } }
    rest: PATCH /note
  refund:
    description: Refund an order.
    sensitivity: write
    idempotency: key
    same_effect: { arguments: [id], within: 10m }
    input: { id: string }
    rest: POST /orders/{id}/refund
