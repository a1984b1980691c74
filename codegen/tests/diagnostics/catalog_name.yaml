version: 1
name: my shop
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /orders
