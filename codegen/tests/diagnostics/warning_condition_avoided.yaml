version: 1
name: shop
operations:
  trade:
    description: Trade coins.
    sensitivity: write
    approval:
      when:
        - { coin: { enum: [BTC] } }
        - { amount: { minimum: 5000 } }
        - { region: { enum: [north south] } }
        - { desk: { pattern: ^vip- } }
    input: { coin: string, amount: number, region: string, desk: string }
    rest: POST /trades
  trade_with_care:
    description: Each value has one spelling, and each sign has a condition.
    sensitivity: write
    approval:
      when:
        - { coin: { enum: [BTC] } }
        - { amount: { minimum: 5000 } }
        - { amount: { maximum: -5000 } }
        - { to: { enum: [press@rival.test] } }
    input:
      coin: { type: string, pattern: "^[A-Z]+$" }
      amount: number
      to: { type: string, format: email }
    rest: POST /careful-trades
