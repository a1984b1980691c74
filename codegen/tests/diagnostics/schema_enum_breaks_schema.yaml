version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: integer, enum: [1, two] }
    rest: POST /orders
