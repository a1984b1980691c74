version: 1
name: scope_left_out
scopes:
  owner: []
  clerk: [shop_id]
operations:
  get_sales:
    description: Show the sales.
    sensitivity: read
    rest:
      owner: GET /sales
