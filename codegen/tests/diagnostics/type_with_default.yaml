version: 1
name: shop
types:
  A: { type: string, default: x }
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: A
    rest: POST /orders
