version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    external: yes
    idempotency: none
    rest: POST /orders
