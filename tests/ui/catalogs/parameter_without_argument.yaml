version: 1
name: parameter_without_argument
operations:
  get_order:
    description: Show an order.
    sensitivity: read
    input:
      order_id: string
    rest: GET /orders/{order}
