version: 1
name: refunds
operations:
  list_payments:
    description: List the payments, each with its customer and the amount that can still be refunded.
    sensitivity: read
    rest: GET /payments

  list_refunds:
    description: List the refunds of a payment.
    sensitivity: read
    input:
      payment_id: string
    rest: GET /payments/{payment_id}/refunds

  refund_payment:
    description: Refund a payment, in whole or in part.
    sensitivity: write
    idempotency: key
    approval: { when: { amount_cents: { minimum: 10001 } } }
    same_effect: { arguments: [payment_id, amount_cents], within: 10m }
    input:
      payment_id: string
      amount_cents: { type: integer, minimum: 1 }
      reason: { type: string, maxLength: 500 }
    rest: POST /payments/{payment_id}/refunds
