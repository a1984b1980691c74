# For the test kit's tests on an API that has a unique field.
version: 1
name: accounts
operations:
  add_account:
    description: Add an account.
    sensitivity: write
    input:
      team: string
      email: { type: string, format: email }
      role: { enum: [reader, writer], optional: true }
    rest: POST /teams/{team}/accounts
