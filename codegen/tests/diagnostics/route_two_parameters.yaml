version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: string
      b: string
    rest: POST /{a}.{b}
