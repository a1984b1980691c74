# Each schema here disagrees with its Rust type.
version: 1
name: loose_types
types:
  Id: { type: string, examples: [123e4567-e89b-42d3-a456-426614174000], rust: uuid::Uuid }
  Small: { type: integer, minimum: 0, maximum: 300, rust: u8 }
  Count: { type: integer, minimum: 0, rust: u32 }
  Fragile: { type: string, rust: crate::generator::own_types::Fragile }
  Lopsided: { type: string, rust: crate::generator::own_types::Lopsided }
  Payee: { type: string, rust: crate::generator::own_types::Payee }
operations:
  first:
    description: Too loose.
    sensitivity: write
    input:
      id: Id
      sizes: { type: array, items: Small }
      count: Count
      fragile: Fragile
      lopsided: Lopsided
    rest: POST /first
  second:
    description: The same type again.
    sensitivity: write
    input: { id: Id }
    rest: POST /second
  pay:
    description: A safeguard compares the spelling.
    sensitivity: write
    idempotency: key
    same_effect: { arguments: [payee], within: 1h }
    input: { payee: Payee }
    rest: POST /pay
