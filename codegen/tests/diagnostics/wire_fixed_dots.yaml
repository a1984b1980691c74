version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      id: { fixed: .. }
    rest: POST /orders/{id}
