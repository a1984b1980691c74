version: 1
name: no_rest
operations:
  get_order:
    description: Show an order.
    sensitivity: read
