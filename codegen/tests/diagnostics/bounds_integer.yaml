version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: integer, exclusiveMinimum: 1, exclusiveMaximum: 2 }
    rest: POST /orders
