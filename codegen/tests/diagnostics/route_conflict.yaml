version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      id: string
    rest: POST /orders/{id}
  drop:
    description: Drop.
    sensitivity: destructive
    input: { order: string }
    rest: DELETE /orders/{order}
