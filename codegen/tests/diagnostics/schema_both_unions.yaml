version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { oneOf: [string], anyOf: [string] }
    rest: POST /orders
