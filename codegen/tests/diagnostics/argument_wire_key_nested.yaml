version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: array, items: { type: string, in: query } }
    rest: POST /orders
