version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: array, explode: false }
    rest: POST /orders
