# Types and names, as users' code meets them.
version: 1
name: language
types:
  Filter:
    type: object
    properties:
      field: { type: string, optional: true }
      all: { type: array, items: Filter, optional: true }
      not: { type: Filter, optional: true }
  Tree: { type: array, items: Tree }
  Knot:
    anyOf:
      - { type: array, items: Knot, maxItems: 1 }
      - { type: array, items: Knot }
      - integer
  Option: { enum: ["+1", "-1", ""] }
  Shape:
    oneOf:
      - { type: object, properties: { kind: { const: circle }, radius: number } }
      - { type: object, properties: { kind: { const: square }, side: number } }
  Secret: { type: string, minLength: 30, private: true }
operations:
  query:
    description: Recursive types.
    sensitivity: read
    input:
      filter: { type: Filter, optional: true }
      tree: { type: Tree, optional: true }
      knot: { type: Knot, optional: true }
    rest: POST /query
  draw:
    description: A union.
    sensitivity: write
    input:
      shape: Shape
      colour: { enum: [crimson, teal], default: teal }
    rest: POST /draw
  names:
    description: "Text in code: */ \"# {}\n```\npanic!()\n```"
    sensitivity: write
    input:
      type: string
      self: string
      2fa: boolean
      userId: integer
      user_id: { type: integer, format: uint64 }
      vote: Option
    rest: POST /names
  loose:
    description: What providers refuse when it is published carelessly.
    sensitivity: write
    input:
      list: { type: array, optional: true }
      set: { type: array, items: integer, uniqueItems: true, optional: true }
      anything: { type: any, optional: true }
      map: { type: object, additionalProperties: true, optional: true }
      data: { type: bytes, optional: true }
    rest: POST /loose
  hidden:
    description: Private values at every depth.
    sensitivity: write
    input:
      visible: { type: string, optional: true }
      named: { type: Secret, optional: true }
      list: { type: array, items: { type: string, private: true }, optional: true }
      record: { type: object, properties: { pin: string }, private: true, optional: true }
      map: { type: object, additionalProperties: integer, private: true, optional: true }
      either: { anyOf: [integer, { type: string, private: true }], optional: true }
    rest: POST /hidden
  empty:
    description: No input.
    sensitivity: read
    rest: GET /empty
