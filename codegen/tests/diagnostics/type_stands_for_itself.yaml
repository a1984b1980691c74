version: 1
name: shop
types:
  A: { anyOf: [A, string] }
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: A
    rest: POST /orders
