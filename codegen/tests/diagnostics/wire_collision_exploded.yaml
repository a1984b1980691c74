version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: read
    input:
      limit: integer
      filter: { type: object, properties: { limit: integer } }
    rest: GET /orders
