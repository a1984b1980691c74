version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { fixed: x, optional: true }
    rest: POST /orders
