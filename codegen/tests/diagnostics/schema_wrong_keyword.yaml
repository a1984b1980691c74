version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: array, maxLength: 3 }
    rest: POST /orders
