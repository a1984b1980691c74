version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { enum: [x, x] }
    rest: POST /orders
