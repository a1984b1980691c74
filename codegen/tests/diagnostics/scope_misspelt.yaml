version: 1
name: shop
scopes:
  owner: []
  clerk: [shop_id]
operations:
  act:
    description: Act.
    sensitivity: write
    only: [onwer]
    rest: POST /orders
