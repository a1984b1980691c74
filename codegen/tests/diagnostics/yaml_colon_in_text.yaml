version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    title: Note: careful
    rest: POST /orders
