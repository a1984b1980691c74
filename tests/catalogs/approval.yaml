version: 1
name: approval
check_handlers: false
operations:
  pay:
    description: Pay an invoice.
    sensitivity: write
    approval: { when: { amount: { minimum: 101 } } }
    input:
      amount: { type: integer, minimum: 0 }
    rest: POST /payments
  remind:
    description: Send a reminder. With it, a search view has a tool for calling writes.
    sensitivity: write
    rest: POST /reminders
