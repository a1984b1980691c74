version: 1
name: shop
types:
  A: { oneOf: [string, integer] }
operations:
  act:
    description: Act.
    sensitivity: write
    input: A
    rest: POST /orders
