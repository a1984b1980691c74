version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    content_type: json
    rest: POST /orders
