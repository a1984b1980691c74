version: 1
name: shop
check_handlers: false
operations:
  charge:
    description: Charge an account.
    sensitivity: write
    external: true
    idempotency: key
    input:
      account: string
      amount: integer
      currency: { type: string, default: eur }
      memo: { type: string, private: true, optional: true }
    redact: [/receipt_token]
    rest: POST /accounts/{account}/charges
  freeze:
    description: Freeze an account.
    sensitivity: write
    idempotency: key
    input:
      account: string
      action: { type: string, fixed: freeze }
    rest: POST /accounts/{account}/actions
  thaw:
    description: Thaw an account.
    sensitivity: write
    idempotency: key
    input:
      account: string
      action: { type: string, fixed: thaw }
    rest: POST /accounts/{account}/actions
  touch:
    description: Note that an account was seen.
    sensitivity: write
    input:
      account: string
      action: { type: string, fixed: touch }
    rest: POST /accounts/{account}/actions
  upload:
    description: Upload a statement.
    sensitivity: write
    idempotency: key
    encoding: multipart
    input:
      statement: bytes
    rest: POST /statements
