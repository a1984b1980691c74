version: 1
name: shop
operations:
  add_order:
    description: Add an order.
    sensitivity: write
    rest: POST /orders
    idempotency: key
    input:
      operation_key: { type: string, description: Reuse it. }
