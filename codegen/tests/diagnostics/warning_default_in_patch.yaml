version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      size: { type: integer, default: 1 }
    rest: PATCH /orders
