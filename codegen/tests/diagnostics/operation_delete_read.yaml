version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: read
    rest: DELETE /orders
