version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivty: write
    rest: POST /orders
