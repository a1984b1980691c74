version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: object, minProperties: 1 }
    rest: POST /orders
