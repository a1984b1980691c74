# Every route has the same handler, which each test scripts.
version: 1
name: endpoint
description: A fixture.
scopes:
  admin: []
  tenant: [tenant_id]
operations:
  read:
    title: Read it
    description: Read.
    sensitivity: read
    group: basics
    input:
      note: { type: string, optional: true }
    rest: GET /thing
  write:
    description: Write.
    sensitivity: write
    group: basics
    input:
      note: { type: string, optional: true, private: true }
    rest: POST /thing
  keyed:
    description: Write once.
    sensitivity: write
    external: true
    idempotency: own_key
    approval: client
    rest: POST /keyed
  erase:
    description: Erase.
    sensitivity: destructive
    deprecated: true
    only: [admin]
    rest: DELETE /thing
  redacted:
    description: Read, less some parts.
    sensitivity: read
    group: extras
    redact: [/secret, /items/*/token, /a~1b]
    rest: GET /redacted
  usage:
    description: A route for each scope.
    sensitivity: read
    rest:
      admin: GET /usage
      tenant: GET /tenants/{key.tenant_id}/usage
  update_lock:
    description: A parameter beside static routes.
    sensitivity: write
    input: { id: string }
    rest: POST /locks/{id}
  file:
    description: A parameter on a catch-all route.
    sensitivity: read
    input: { path: string }
    rest: GET /files/{path}
ceremonies:
  rotation:
    reason: Mints access.
    routes:
      - POST /locks/rotate
      - POST /locks/unmounted
      - ANY /files/private/**
