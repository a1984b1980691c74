version: 1
name: shop
operations:
  close_account:
    description: Close an account.
    sensitivity: destructive
    approval: required
    input: { id: string, status: { fixed: closed } }
    rest: PATCH /accounts/{id}
  update_account:
    description: Change an account.
    sensitivity: write
    input:
      id: string
      status: { type: string, optional: true }
      note: { type: string, optional: true }
    rest: PATCH /accounts/{id}
  reopen_account:
    description: Its status is never the fixed one.
    sensitivity: write
    input: { id: string, status: { enum: [open, paused] }, note: string }
    rest: PATCH /accounts/{id}
  rename_account:
    description: It sends no status.
    sensitivity: write
    input: { id: string, name: string }
    rest: PATCH /accounts/{id}

  refund:
    description: Refund an order.
    sensitivity: write
    approval: { when: { cents: { minimum: 5000 } } }
    input: { cents: { type: integer, minimum: 1, maximum: 90000 } }
    rest: POST /refunds
  refund_with_note:
    description: It adds a member.
    sensitivity: write
    input: { cents: { type: integer, minimum: 1, maximum: 90000 }, note: string }
    rest: POST /refunds
  refund_anything:
    description: It goes past the bound.
    sensitivity: write
    input: { cents: integer }
    rest: POST /refunds
  refund_little:
    description: It never meets the condition.
    sensitivity: write
    input: { cents: { type: integer, maximum: 100 }, note: string }
    rest: POST /refunds
  refund_some:
    description: Each of its calls is one of `refund`, so the ledger asks.
    sensitivity: write
    input: { cents: { type: integer, minimum: 10, maximum: 9000 } }
    rest: POST /refunds
