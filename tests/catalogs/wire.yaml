# One operation for each way that a value can travel.
version: 1
name: wire
scopes:
  tenant: [tenant_id]
types:
  OpenInput:
    type: object
    properties:
      title: { type: string, wire: Title, optional: true }
      tenant: { from: key.tenant_id }
    additionalProperties: string
operations:
  same_name:
    description: One name in the path and in the body.
    sensitivity: write
    input:
      id: string
      new_id: { type: string, wire: id }
    rest: PUT /same/{id}
  search:
    description: Everything that a query can hold.
    sensitivity: read
    input:
      q: { type: string, optional: true }
      limit: { type: integer, optional: true }
      exact: { type: boolean, optional: true }
      since: { type: string, optional: true, nullable: true, wire: DateSent> }
      label: { type: array, items: string, optional: true }
      tags: { type: array, items: string, optional: true, explode: false }
      words: { type: array, items: string, optional: true, style: spaceDelimited }
      ids: { type: array, items: integer, optional: true, style: pipeDelimited }
      filter: { type: object, additionalProperties: string, optional: true, style: deepObject }
      point: { type: object, properties: { x: number, y: number }, optional: true, explode: false }
      extra: { type: object, additionalProperties: string, optional: true }
      either: { anyOf: [integer, string], optional: true }
    rest: GET /search
  patch:
    description: Three states.
    sensitivity: write
    input:
      name: { type: string, optional: true, nullable: true }
    rest: PATCH /patch
  by_id:
    description: A path value.
    sensitivity: read
    input: { id: string }
    rest: GET /items/{id}
  with_suffix:
    description: Text around a path value.
    sensitivity: read
    input: { sid: integer, ext: string }
    rest: GET /calls/{sid}.json/thumb.{ext}
  bare_array:
    description: A body that is an array.
    sensitivity: write
    input:
      items: { type: array, items: integer, in: payload }
    rest: POST /array
  bare_string:
    description: A body that is a string.
    sensitivity: write
    content_type: application/merge-patch+json
    input:
      text: { type: string, in: payload, optional: true }
    rest: POST /string
  form:
    description: A form.
    sensitivity: write
    encoding: form
    input:
      phone: string
      to: { type: array, items: string }
    rest: POST /form
  upload:
    description: A multipart body.
    sensitivity: write
    encoding: multipart
    input:
      file: bytes
      tags: { type: array, items: string }
      options: { type: object, properties: { public: boolean } }
    rest: POST /upload
  upload_named:
    description: A multipart body whose files have a name and a type.
    sensitivity: write
    encoding: multipart
    input:
      name: { type: string, optional: true, filenameOf: photos }
      photos: { type: array, items: bytes }
      photo_type: { fixed: image/png, contentTypeOf: photos }
      notes: { type: string, optional: true }
      notes_type: { type: string, default: text/markdown, contentTypeOf: notes }
    rest: POST /upload
  upload_any:
    description: A multipart body with a file for each key.
    sensitivity: write
    encoding: multipart
    input:
      files: { type: object, additionalProperties: bytes, in: payload }
    rest: POST /upload
  raw:
    description: A raw body.
    sensitivity: write
    encoding: raw
    content_type: image/png
    input:
      image: { type: bytes, in: payload }
    rest: PUT /raw
  supplied:
    description: Values that no model chooses.
    sensitivity: write
    idempotency: own_key
    input:
      version: { fixed: 2, in: query }
      kind: { fixed: draft }
      area: { fixed: eu }
      tenant: { from: key.tenant_id, in: header, wire: X-Tenant }
      locale: { type: string, in: header, wire: Accept-Language, optional: true }
      count: { type: integer, default: 20 }
    rest: POST /tenants/{key.tenant_id}/{area}
  key_in_body:
    description: An operation key that travels elsewhere.
    sensitivity: write
    idempotency: own_key
    input:
      operation_key: { type: string, in: body, wire: request_id }
    rest: POST /keyed
  open:
    description: An input that takes other arguments.
    sensitivity: write
    input: OpenInput
    rest: POST /open
  notify:
    description: Values whose absence means something.
    sensitivity: write
    encoding: form
    input:
      form: { type: array, items: string, default: [everyone] }
      query: { type: array, items: string, default: [everyone], in: query }
      header: { type: array, items: string, default: [everyone], in: header }
      level: { type: integer, nullable: true, default: 3, wire: notifyLevel }
      grid: { type: array, items: { type: integer, nullable: true }, optional: true, style: deepObject }
      scope: { type: object, properties: { teams: { type: array, items: string, default: [all] } }, optional: true }
    rest: POST /notify
  nothing:
    description: No arguments.
    sensitivity: write
    rest: POST /nothing
