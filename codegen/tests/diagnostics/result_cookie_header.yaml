version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /orders
    response_headers: [Link, Set-Cookie]
