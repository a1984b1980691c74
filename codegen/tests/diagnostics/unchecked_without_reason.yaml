version: 1
name: shop
check_handlers: true
operations:
  add_order:
    description: Add an order.
    sensitivity: write
    rest: POST /orders
    unchecked: true
