version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    only: [owner]
    rest: POST /orders
