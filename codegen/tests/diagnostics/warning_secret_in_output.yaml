version: 1
name: shop
types:
  User:
    type: object
    properties: { name: string, password: string, has_password: boolean }
operations:
  list_users:
    description: List the users.
    sensitivity: read
    output: { type: array, items: User }
    rest: GET /users
