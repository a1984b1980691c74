version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /orders
    input: { include: string }
    output: { type: object, properties: { body: { type: string, on_request: true } } }
