version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: integer, maximum: 10, default: 20 }
    rest: POST /orders
