version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      id: { type: string, optional: true }
    rest: POST /orders/{id}
