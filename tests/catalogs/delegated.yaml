version: 1
name: delegated
operations:
  pay:
    description: Pay, once the client has asked its user.
    sensitivity: write
    approval: client
    idempotency: own_key
    rest: POST /payments
