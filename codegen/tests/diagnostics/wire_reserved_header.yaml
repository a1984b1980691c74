version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      who: { type: string, in: header, wire: X-Forwarded-For }
    rest: POST /orders
