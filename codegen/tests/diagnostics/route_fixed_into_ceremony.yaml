version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      id: { fixed: refund }
    rest: POST /orders/{id}
ceremonies:
  refunds:
    reason: Moves money.
    routes: [POST /orders/refund]
