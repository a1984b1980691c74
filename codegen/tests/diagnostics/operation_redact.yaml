version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    redact: [secret]
    rest: POST /orders
