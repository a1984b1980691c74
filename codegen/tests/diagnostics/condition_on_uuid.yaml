version: 1
name: test
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /act
    approval: { when: { account: { const: 123e4567-e89b-42d3-a456-426614174abc } } }
    input:
      account: { type: string, format: uuid }
