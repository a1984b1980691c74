version: 1
name: shop
operations:
  getOrder:
    description: Act.
    sensitivity: write
    externl: true
    input:
      id: strng
    rest: GET /orders/{order}
