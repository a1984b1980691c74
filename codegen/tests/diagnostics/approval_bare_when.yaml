version: 1
name: a
operations:
  pay:
    description: Pay.
    sensitivity: write
    rest: POST /pay
    input:
      amount: integer
    approval: when
