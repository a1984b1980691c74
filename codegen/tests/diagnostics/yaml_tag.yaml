version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    title: !important
    rest: POST /orders
