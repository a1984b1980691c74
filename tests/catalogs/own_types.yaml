# Named types with a Rust type of their own, and the forms that generated types take.
version: 1
name: own_types
types:
  Id: { type: string, format: uuid, rust: uuid::Uuid }
  Day: { type: string, format: date, rust: jiff::civil::Date }
  Card: { type: string, pattern: '^\d{4}$', examples: ["1235"], rust: crate::generator::own_types::Card }
  Secret: { type: Card, private: true }
  Mood:
    oneOf:
      - { const: glad, description: All is well. }
      - { const: sad }
  Rule:
    oneOf:
      - { type: object, properties: { kind: { const: forward }, to: Id } }
      - { type: object, properties: { kind: { const: drop } } }
  A: { type: object, properties: { a: &b { type: B, optional: true }, b: *b, c: *b, d: *b, e: *b, f: *b } }
  B: { type: object, properties: { a: &c { type: C, optional: true }, b: *c, c: *c, d: *c, e: *c, f: *c } }
  C: { type: object, properties: { a: &d { type: D, optional: true }, b: *d, c: *d, d: *d, e: *d, f: *d } }
  D: { type: object, properties: { a: &e { type: E, optional: true }, b: *e, c: *e, d: *e, e: *e, f: *e } }
  E: { type: object, properties: { a: &s { type: string, optional: true }, b: *s, c: *s, d: *s, e: *s, f: *s } }
operations:
  book:
    description: Own types in every place.
    sensitivity: write
    input:
      id: Id
      day: { type: Day, in: query, default: "2024-02-29" }
      others: { type: array, items: Id, in: header, wire: X-Others, optional: true }
      cards: { type: object, additionalProperties: Card, optional: true }
      secret: { type: Secret, optional: true, nullable: true }
      rule: { type: Rule, optional: true }
      mood: { type: Mood, optional: true }
    rest: POST /books/{id}
  wide:
    description: Six members in each of five levels.
    deprecated: Use `book`
    sensitivity: write
    input: A
    rest: POST /wide
  a_l_l:
    description: Its variant is named like a constant.
    sensitivity: read
    rest: GET /all
