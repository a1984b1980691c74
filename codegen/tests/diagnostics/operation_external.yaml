version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    external: true
    rest: POST /orders
