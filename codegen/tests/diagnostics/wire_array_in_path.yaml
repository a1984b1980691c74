version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      id: array
    rest: POST /orders/{id}
