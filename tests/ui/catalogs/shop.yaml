version: 1
name: shop
check_handlers: false
scopes:
  owner: []
  clerk: [shop_id]
operations:
  get_order:
    description: Show an order.
    sensitivity: read
    input:
      id: string
    rest: GET /orders/{id}
  get_sales:
    description: Show the sales.
    sensitivity: read
    rest:
      owner: GET /sales
      clerk: GET /shops/{key.shop_id}/sales
