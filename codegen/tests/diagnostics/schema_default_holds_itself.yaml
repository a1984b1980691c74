version: 1
name: shop
types:
  A: { type: object, properties: { next: { type: A, default: {} } } }
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: A
    rest: POST /orders
