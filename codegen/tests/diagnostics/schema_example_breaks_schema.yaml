version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: string, format: email, examples: [me] }
    rest: POST /orders
