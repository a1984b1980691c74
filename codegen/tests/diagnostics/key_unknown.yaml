version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    timeout: 5
    rest: POST /orders
