version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /orders
    max_result_bytes: 20
