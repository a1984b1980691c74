version: 1
name: shop
types:
  A: { type: object, properties: { b: { type: string, in: query } } }
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: A
    rest: POST /orders
