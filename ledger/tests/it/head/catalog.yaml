version: 1
name: exchange
check_handlers: false
operations:
  quote:
    description: Get an exchange rate, which is the same for each repeat of the key.
    sensitivity: read
    idempotency: key
    rest: GET /quote
