version: 1
name: shop
operations:
  act:
    description: ""
    sensitivity: write
    rest: POST /orders
