version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: string
    rest: POST /{a}/{a}
