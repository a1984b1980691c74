version: 1
name: shop
types:
  A: { type: object, properties: { next: A } }
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: A
    rest: POST /orders
