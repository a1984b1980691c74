version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      smtpPassword: string
    rest: POST /orders
