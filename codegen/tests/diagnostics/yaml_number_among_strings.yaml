version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { enum: [yes, 1.10] }
    rest: POST /orders
