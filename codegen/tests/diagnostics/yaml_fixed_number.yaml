version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: read
    input:
      v: { fixed: 1.10 }
    rest: GET /orders
