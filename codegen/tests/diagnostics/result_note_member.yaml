version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /orders
    output: { type: object, properties: { _note: string } }
