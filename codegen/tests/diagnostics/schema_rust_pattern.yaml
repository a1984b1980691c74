version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: string, pattern: '(?i)x' }
    rest: POST /orders
