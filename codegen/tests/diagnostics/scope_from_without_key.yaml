version: 1
name: shop
scopes:
  owner: []
  clerk: [shop_id]
operations:
  act:
    description: Act.
    sensitivity: write
    only: [clerk]
    input:
      shop: { from: shop_id }
    rest: POST /orders
