version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: integer, maximum: 010 }
    rest: POST /orders
