version: 1
name: a
operations:
  pay:
    description: Pay.
    sensitivity: write
    rest: POST /pay
    input:
      amount: integer
    approval: { when: [{ amount: { gt: 100 } }, { amount: { $lte: 0 } }, { amount: { eq: 7 } }] }
