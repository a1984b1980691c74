version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: object, properties: { b: string }, oneOf: [object] }
    rest: POST /orders
