version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: string, anyOf: [integer] }
    rest: POST /orders
