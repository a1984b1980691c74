version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: string, wire: b }
      b: string
    rest: POST /orders
