version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: array, in: payload }
      b: string
    rest: POST /orders
