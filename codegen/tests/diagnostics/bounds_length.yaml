version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: string, minLength: 5, maxLength: 2 }
    rest: POST /orders
