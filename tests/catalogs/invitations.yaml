# For the test kit's test of two operations that draw on one unique value.
version: 1
name: invitations
types:
  Email: { type: string, format: email, examples: [ada@example.com] }
operations:
  add:
    description: Add an account.
    sensitivity: write
    input: { team: string, email: Email }
    rest: POST /teams/{team}/accounts
  invite:
    description: Invite a person.
    sensitivity: write
    input: { email: Email }
    rest: POST /guests
