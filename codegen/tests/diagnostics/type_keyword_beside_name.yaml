version: 1
name: shop
types:
  A: string
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: A, maxLength: 3 }
    rest: POST /orders
