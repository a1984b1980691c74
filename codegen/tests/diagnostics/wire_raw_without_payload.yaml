version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    encoding: raw
    input:
      a: string
    rest: POST /orders
