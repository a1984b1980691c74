version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      id: { type: string, in: path }
    rest: POST /orders
