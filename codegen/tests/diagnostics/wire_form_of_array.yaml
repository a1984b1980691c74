version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    encoding: form
    input:
      a: { type: array, in: payload }
    rest: POST /orders
