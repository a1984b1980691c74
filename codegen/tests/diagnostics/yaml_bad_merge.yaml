version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    <<: text
    rest: POST /orders
