version: 1
name: shop
operations:
  add_order:
    description: Add an order.
    sensitivity: write
    rest: POST /orders
    unchecked: true
