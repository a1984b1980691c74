version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    description: Again.
    rest: POST /orders
