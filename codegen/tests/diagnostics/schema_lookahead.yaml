version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: string, pattern: '^(?!x)' }
    rest: POST /orders
