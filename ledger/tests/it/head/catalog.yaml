# From this folder, refresh generated/catalog.rs with:
#   cargo run -p toolroute-cli -- generate catalog.yaml --out generated
version: 1
name: exchange
operations:
  quote:
    description: Get an exchange rate, which is the same for each repeat of the key.
    sensitivity: read
    idempotency: key
    rest: GET /quote
