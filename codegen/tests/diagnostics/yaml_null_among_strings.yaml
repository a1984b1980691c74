version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: string, enum: [yes, 1.10, 007, null] }
    rest: POST /orders
