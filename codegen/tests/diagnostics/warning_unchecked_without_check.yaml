version: 1
name: shop
check_handlers: false
operations:
  add_order:
    description: Add an order.
    sensitivity: write
    rest: POST /orders
    unchecked: It reads the body as bytes.
