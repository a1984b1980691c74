version: 1
name: shop
operations:
  act:
    description: Act.
    sensitivity: write
    rest: POST /files/{*path}/name
