version: 1
name: shop
types:
  Address: string
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: Adress
    rest: POST /orders
