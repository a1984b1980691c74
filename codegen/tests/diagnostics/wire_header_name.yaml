version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: string, in: header, wire: a b }
    rest: POST /orders
