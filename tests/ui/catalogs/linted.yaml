version: 1
name: linted
scopes:
  owner: []
  clerk: [shop_id]
types:
  Tags: { type: array, items: string }
  Target:
    oneOf:
      - { type: object, properties: { kind: { const: SHELF }, name: string } }
      - { const: nowhere }
operations:
  move_order:
    description: |
      Move an order, as https://example.com/HowTo and some_words say.
      - a list
      that goes on
    sensitivity: write
    input:
      id: string
      target: Target
      speed: { enum: [speed_low, speed_mid, speed_high] }
      tags: { type: Tags, optional: true, nullable: true }
    rest:
      owner: POST /orders/{id}
      clerk: POST /shops/{key.shop_id}/orders/{id}
  list_orders:
    description: List the orders.
    sensitivity: read
    rest: GET /orders
