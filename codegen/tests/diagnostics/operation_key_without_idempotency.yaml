version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      operation_key: string
    rest: POST /orders
