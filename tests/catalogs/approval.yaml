version: 1
name: approval
operations:
  pay:
    description: Pay an invoice.
    sensitivity: write
    approval: { when: { amount: { minimum: 101 } } }
    input:
      amount: integer
    rest: POST /payments
  remind:
    description: Send a reminder. With it, a search view has a tool for calling writes.
    sensitivity: write
    rest: POST /reminders
