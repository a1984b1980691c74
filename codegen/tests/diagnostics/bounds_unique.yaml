version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    input:
      a: { type: array, items: boolean, uniqueItems: true, minItems: 3 }
    rest: POST /orders
