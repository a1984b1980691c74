version: 1
name: bank
check_handlers: false
scopes:
  clerk: [branch]
operations:
  pay:
    description: Pay someone. Each call needs approval.
    sensitivity: write
    idempotency: key
    approval: required
    input:
      to: string
      amount: integer
      branch: { type: string, from: key.branch }
    rest: POST /payments
  refund:
    description: Refund a payment. A large refund needs approval.
    sensitivity: write
    idempotency: key
    approval: { when: [{ amount: { minimum: 101 } }, { currency: { enum: [xau] } }] }
    same_effect: { arguments: [payment, amount], within: 10m }
    input:
      payment: string
      amount: { type: integer, minimum: 0, optional: true, nullable: true }
      currency: { enum: [eur, usd, xau], default: eur }
      reason: { type: string, optional: true }
    rest: POST /payments/{payment}/refunds
  tip:
    description: Tip a card, whose number is private.
    sensitivity: write
    idempotency: key
    same_effect: { arguments: [card], within: 1h }
    input:
      card: { type: string, private: true }
    rest: POST /tips
  close:
    description: Close the branch. It has no key.
    sensitivity: destructive
    approval: required
    input:
      step: { type: string, fixed: close }
    rest: POST /branches/{key.branch}/steps
  dust:
    description: Dust the branch. It shares the route, and needs no approval.
    sensitivity: write
    input:
      step: { type: string, fixed: dust }
      room: { type: string, optional: true }
    rest: POST /branches/{key.branch}/steps
  file:
    description: File a document.
    sensitivity: write
    approval: required
    encoding: multipart
    input:
      document: bytes
    rest: POST /documents
  vault:
    description: Read the vault's code.
    sensitivity: read
    approval: required
    rest: GET /vault
  alarm:
    description: Sound the alarm.
    sensitivity: write
    approval: required
    input:
      signal: { type: string, fixed: alarm }
    rest: POST /signals
  signal:
    description: Give another signal. It needs no approval.
    sensitivity: write
    input:
      signal: { enum: [lunch, coffee] }
    rest: POST /signals
  siren:
    description: Turn the volume to its top.
    sensitivity: write
    idempotency: key
    approval: required
    input:
      level: { type: integer, fixed: 11 }
    rest: POST /volume
  volume:
    description: Set a lower volume. It needs no approval, and has no key.
    sensitivity: write
    input:
      level: { type: integer, maximum: 10 }
    rest: POST /volume
  settle:
    description: Settle a bill.
    sensitivity: write
    idempotency: key
    same_effect: { arguments: [bill, due, payers], within: 1h }
    input:
      bill: { type: string, format: uuid }
      due: { type: string, format: date-time, optional: true }
      payers: { type: array, items: { type: string, format: email }, optional: true }
    rest: POST /settlements
  stamp:
    description: Stamp a form. It has a key, and no other safeguard.
    sensitivity: write
    idempotency: key
    input:
      office: { type: string, optional: true, in: header, wire: X-Office }
    rest: POST /stamps
  transfer:
    description: Send money to a card, whose number is private.
    sensitivity: write
    idempotency: key
    approval: required
    input:
      amount: integer
      card: { type: string, private: true }
    rest: POST /transfers
  deploy:
    description: Deploy. Only a real run needs approval.
    sensitivity: write
    approval: { when: { dry_run: { const: false } } }
    input:
      dry_run: { type: boolean, default: true }
      build: { type: integer, optional: true }
    rest: POST /deployments
  void:
    description: Void an order of this branch.
    sensitivity: write
    idempotency: key
    same_effect: { arguments: [order], within: 1h }
    input: { order: integer }
    rest: POST /branches/{key.branch}/orders/{order}/void
  wipe:
    description: Wipe a disk. The client asks its user.
    sensitivity: destructive
    approval: client
    idempotency: key
    rest: POST /wipes
