version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: read
    input:
      a: { type: string, style: pipeDelimited }
    rest: GET /orders
