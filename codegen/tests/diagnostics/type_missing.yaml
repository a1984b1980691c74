version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { minimum: 1 }
    rest: POST /orders
