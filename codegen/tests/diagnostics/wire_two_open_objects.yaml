version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: read
    input:
      a: { type: object, additionalProperties: string }
      b: { type: object, additionalProperties: string }
    rest: GET /orders
