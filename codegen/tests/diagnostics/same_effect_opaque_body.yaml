version: 1
name: a
operations:
  pay:
    description: Pay.
    sensitivity: write
    rest: POST /pay
    input:
      amount: { type: integer, maximum: 500 }
      currency: { type: string, enum: [eur, usd] }
    idempotency: key
    encoding: multipart
    same_effect: { arguments: [amount], within: 10m }
