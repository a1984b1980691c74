version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /orders
ceremonies:
  keys: { reason: Keys., routes: [POST /keys/{id}] }
