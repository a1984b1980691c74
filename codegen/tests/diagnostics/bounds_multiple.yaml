version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: integer, minimum: 1, maximum: 4, multipleOf: 5 }
    rest: POST /orders
