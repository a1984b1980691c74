version: 1
name: shop
types:
  Spare: string
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /orders
