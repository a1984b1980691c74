# The test kit's tests serve this with deliberately broken routers.
version: 1
name: kit
operations:
  list_items:
    description: List.
    sensitivity: read
    input:
      tag: { type: array, items: string, optional: true }
    rest: GET /items
  add_item:
    description: Add.
    sensitivity: write
    input:
      name: { type: string, pattern: '^[a-z]{3}-\d+$' }
    rest: POST /items
