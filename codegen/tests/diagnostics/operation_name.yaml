version: 1
name: shop
operations:
  createOrder:
    description: Act.
    sensitivity: write
    rest: POST /orders
