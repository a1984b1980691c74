version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: read
    encoding: form
    rest: GET /orders
