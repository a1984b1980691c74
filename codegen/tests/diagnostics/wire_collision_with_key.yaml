version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    idempotency: key
    input:
      a: { type: string, in: header, wire: idempotency-key }
    rest: POST /orders
