version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST https://shop.example/orders
