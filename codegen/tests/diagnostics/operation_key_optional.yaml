version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    idempotency: key
    input:
      operation_key: { type: string, optional: true }
    rest: POST /orders
