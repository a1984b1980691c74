version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /orders
    input:
      body: { type: string, on_request: true }
