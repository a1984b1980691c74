version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: read
    input:
      a: { type: string, in: body }
    rest: GET /orders
