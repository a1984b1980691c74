# Operations on which a small call could cost too much, or mean more than was checked.
version: 1
name: costly
types:
  Nest: { type: array, uniqueItems: true, items: { anyOf: [integer, Nest] } }
  Line:
    type: object
    properties:
      colour: { type: string, default: a shade that has a long name }
      size: { type: string, default: neither large nor small }
      count: { type: integer, default: 1 }
      gift: { type: boolean, default: false }
  User:
    type: object
    additionalProperties: string
    properties:
      id: string
      role: { type: string, enum: [viewer, editor], optional: true }
  Event:
    oneOf:
      - { type: object, properties: { data: any, kind: { const: k0 } } }
      - { type: object, properties: { data: any, kind: { const: k1 } } }
      - { type: object, properties: { data: any, kind: { const: k2 } } }
      - { type: object, properties: { data: any, kind: { const: k3 } } }
      - { type: object, properties: { data: any, kind: { const: k4 } } }
      - { type: object, properties: { data: any, kind: { const: k5 } } }
      - { type: object, properties: { data: any, kind: { const: k6 } } }
      - { type: object, properties: { data: any, kind: { const: k7 } } }
      - { type: object, properties: { data: any, kind: { const: k8 } } }
      - { type: object, properties: { data: any, kind: { const: k9 } } }
      - { type: object, properties: { data: any, kind: { const: k10 } } }
      - { type: object, properties: { data: any, kind: { const: k11 } } }
      - { type: object, properties: { data: any, kind: { const: k12 } } }
      - { type: object, properties: { data: any, kind: { const: k13 } } }
      - { type: object, properties: { data: any, kind: { const: k14 } } }
      - { type: object, properties: { data: any, kind: { const: k15 } } }
      - { type: object, properties: { data: any, kind: { const: k16 } } }
      - { type: object, properties: { data: any, kind: { const: k17 } } }
      - { type: object, properties: { data: any, kind: { const: k18 } } }
      - { type: object, properties: { data: any, kind: { const: k19 } } }
operations:
  set_role:
    description: An open input.
    sensitivity: write
    rest: POST /users/{id}
    input: User
  set_share:
    description: Bounds that a float can round onto.
    sensitivity: write
    rest: POST /share
    input:
      share: { type: number, exclusiveMaximum: 1, optional: true }
      large: { type: number, exclusiveMinimum: 9007199254740992, optional: true }
      loose: { type: any, optional: true }
  deep_query:
    description: A name that is repeated for each item, in a query.
    sensitivity: read
    rest: GET /query
    input:
      filter: { type: object, additionalProperties: true, style: deepObject }
  deep_form:
    description: The same in a form.
    sensitivity: write
    rest: POST /form
    encoding: form
    input:
      filter: { type: object, additionalProperties: true, style: deepObject }
  many_parts:
    description: A part for each item.
    sensitivity: write
    rest: POST /parts
    encoding: multipart
    input:
      numbers: { type: array, items: integer }
  few_lines:
    description: Defaults under a bound.
    sensitivity: write
    rest: POST /few
    input:
      lines: { type: array, items: Line, maxItems: 100 }
  many_lines:
    description: Defaults without a bound.
    sensitivity: write
    rest: POST /many
    input:
      lines: { type: array, items: Line }
  unique_lines:
    description: Defaults that can make two items equal.
    sensitivity: write
    rest: POST /unique
    input:
      lines: { type: array, items: Line, uniqueItems: true }
  nested_sets:
    description: Unique items at each depth.
    sensitivity: write
    rest: POST /sets
    input:
      nest: Nest
  event:
    description: A wide union.
    sensitivity: write
    rest: POST /event
    input:
      event: Event
  word:
    description: A costly pattern behind a bound.
    sensitivity: write
    rest: POST /word
    input:
      word: { type: string, maxLength: 100, pattern: '\p{L}{1,50}x7$' }
  report:
    description: An answer of the given size.
    sensitivity: read
    rest: GET /reports/{bytes}
    input:
      bytes: integer
