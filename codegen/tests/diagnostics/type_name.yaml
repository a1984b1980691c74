version: 1
name: shop
types:
  string: integer
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: integer
    rest: POST /orders
