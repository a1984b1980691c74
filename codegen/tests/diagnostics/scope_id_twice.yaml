version: 1
name: shop
scopes:
  clerk: [id, id]
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /orders
