version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: int
    rest: POST /orders
