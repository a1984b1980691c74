version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: wirte
    rest: POST /orders
