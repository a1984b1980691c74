version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      DateSent<: string
    rest: POST /orders
