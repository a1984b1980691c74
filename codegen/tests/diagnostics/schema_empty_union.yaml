version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { oneOf: [] }
    rest: POST /orders
