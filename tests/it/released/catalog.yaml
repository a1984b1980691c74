# A catalog of the first release. catalog.rs is what that release made of it. Change neither.
version: 1
name: released
scopes:
  owner: []
  clerk: [shop_id]
types:
  Filter:
    type: object
    properties:
      word: { type: string, optional: true, nullable: true }
      not: { type: Filter, optional: true }
  Tree: { type: array, items: Tree }
  Target:
    oneOf:
      - { type: object, properties: { kind: { const: shelf }, row: integer } }
      - string
operations:
  find:
    description: Find wares.
    sensitivity: read
    input:
      order: { enum: [newest, oldest], default: newest }
    rest:
      owner: GET /wares
      clerk: GET /shops/{key.shop_id}/wares
  store:
    description: Store a ware.
    sensitivity: write
    idempotency: key
    input:
      filter: Filter
      tree: Tree
      target: Target
      picture: { type: bytes, private: true }
      prices: { type: object, additionalProperties: number }
      rest: any
    rest: POST /wares
  replace: { description: Replace the sign., sensitivity: write, rest: PUT /sign }
  repaint: { description: Repaint the sign., sensitivity: write, rest: PATCH /sign }
  remove: { description: Remove the sign., sensitivity: destructive, only: [owner], rest: DELETE /sign }
