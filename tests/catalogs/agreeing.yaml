# Handlers that agree with the catalog, in each way that serde and axum allow. The handlers are in it/handlers/agreeing.rs.
version: 1
name: agreeing

types:
  Filter:
    type: object
    properties:
      text: { type: string, optional: true }
      any: { type: array, items: Filter, optional: true }

operations:
  plain:
    <<: &write { description: A case., sensitivity: write }
    rest: POST /plain
    input:
      title: string
      done: boolean
      price: number
      count: integer

  no_arguments:
    <<: &read { description: A case., sensitivity: read }
    rest: GET /no_arguments

  fewer_fields:
    <<: *write
    rest: PATCH /fewer_fields
    input:
      title: { type: string, optional: true }

  no_input_and_optional_fields:
    <<: *read
    rest: GET /no_input_and_optional_fields

  rename:
    <<: *write
    rest: POST /rename
    input:
      type: string

  rename_all:
    <<: *write
    rest: POST /rename_all
    input:
      dueDate: string
      start_date: { type: string, wire: startDate }

  alias:
    <<: *write
    rest: POST /alias
    input:
      name: string

  alias_under_flatten:
    <<: *write
    rest: POST /alias_under_flatten
    input:
      name: string

  default_in_the_struct:
    <<: *write
    rest: POST /default_in_the_struct
    input:
      done: { type: boolean, optional: true }

  default_in_the_catalog:
    <<: *read
    rest: GET /default_in_the_catalog
    input:
      limit: { type: integer, minimum: 1, maximum: 100, default: 20 }

  nullable:
    <<: *write
    rest: PUT /nullable
    input:
      note: { type: string, optional: true, nullable: true }
      owner: { type: string, nullable: true, default: null }

  fewer_enum_values:
    <<: *write
    rest: POST /fewer_enum_values
    input:
      kind: { enum: [low, high] }

  enum_read_as_string:
    <<: *write
    rest: POST /enum_read_as_string
    input:
      kind: { enum: [low, high] }

  internally_tagged:
    <<: *write
    rest: POST /internally_tagged
    input:
      target:
        oneOf:
          - { type: object, properties: { kind: { const: folder }, name: string } }
          - { type: object, properties: { kind: { const: trash } } }

  adjacently_tagged:
    <<: *write
    rest: POST /adjacently_tagged
    input:
      target:
        oneOf:
          - { type: object, properties: { kind: { const: Id }, value: integer } }
          - { type: object, properties: { kind: { const: Named }, value: { type: object, properties: { name: string } } } }

  externally_tagged:
    <<: *write
    rest: POST /externally_tagged
    input:
      target:
        oneOf:
          - { const: trash }
          - { type: object, properties: { folder: { type: object, properties: { name: string } } } }

  tagged_body_with_flat_arguments:
    <<: *write
    rest: POST /tagged_body_with_flat_arguments
    input:
      kind: { enum: [folder, forward] }
      name: { type: string, optional: true }
      to: { type: string, optional: true }

  untagged:
    <<: *write
    rest: POST /untagged
    input:
      target: { oneOf: [integer, string, { type: array, items: string }] }

  untagged_variants_that_overlap:
    <<: *write
    rest: POST /untagged_variants_that_overlap
    input:
      at: { type: object, properties: { city: string, street: { type: string, optional: true } } }

  newtypes:
    <<: *write
    rest: POST /newtypes/{id}
    input:
      id: integer
      title: string

  uuids:
    <<: *write
    rest: POST /uuids/{id}
    input:
      id: { type: string, format: uuid }
      parent: { type: string, format: uuid }

  dates:
    <<: *write
    rest: POST /dates
    input:
      day: { type: string, format: date }
      at: { type: string, format: date-time }

  deserialize_with:
    <<: *read
    rest: GET /deserialize_with
    input:
      tags: { type: array, items: string, explode: false, minItems: 1 }

  strict_type_with_an_example:
    <<: *write
    rest: POST /strict_type_with_an_example
    input:
      code: { type: string, examples: [TR-7] }

  strict_type_with_a_pattern:
    <<: *write
    rest: POST /strict_type_with_a_pattern
    input:
      code: { type: string, pattern: '^TR-[0-9]+$' }

  flatten:
    <<: *write
    rest: POST /flatten
    input:
      title: string
      cursor: { type: string, optional: true }
      owner: { type: object, properties: { name: string } }

  flatten_in_the_query:
    <<: *read
    rest: GET /flatten_in_the_query
    input:
      text: { type: string, optional: true }
      cursor: { type: string, optional: true }

  unknown_fields_denied:
    <<: *write
    rest: POST /unknown_fields_denied
    input:
      title: string

  maps:
    <<: *write
    rest: POST /maps
    input:
      labels: { type: object, additionalProperties: string }
      data: { type: object, additionalProperties: true }

  any_value:
    <<: *write
    rest: POST /any_value
    input:
      data: any
      raw: any
      title: string

  recursive:
    <<: *write
    rest: POST /recursive
    input:
      filter: Filter

  bounded_integers:
    <<: *write
    rest: POST /bounded_integers
    input:
      points: { type: integer, minimum: 0, maximum: 255 }
      id: { type: integer, minimum: 0 }
      big: { type: integer, format: uint64 }

  path_by_position:
    <<: *read
    rest: GET /path_by_position/{team}/{id}
    input:
      team: string
      id: integer

  path_by_name:
    <<: *read
    rest: GET /path_by_name/{team}/{id}
    input:
      id: integer
      team_name: { type: string, in: path, wire: team }

  path_enum:
    <<: *read
    rest: GET /path_enum/{kind}
    input:
      kind: { enum: [low, high] }

  two_queries:
    <<: *read
    rest: GET /two_queries
    input:
      text: { type: string, optional: true }
      cursor: { type: string, optional: true }

  object_spread_over_the_query:
    <<: *read
    rest: GET /object_spread_over_the_query
    input:
      page: { type: object, properties: { cursor: { type: string, optional: true }, size: { type: integer, minimum: 0, maximum: 255 } } }

  deep_object:
    <<: *read
    rest: GET /deep_object
    input:
      filter: { type: object, style: deepObject, properties: { owner: string } }

  form:
    <<: *write
    rest: POST /form
    encoding: form
    input:
      title: string
      done: boolean

  form_on_a_get:
    <<: *read
    rest: GET /form_on_a_get
    input:
      title: string

  lists_in_axum_extras_query:
    <<: *read
    rest: GET /lists_in_axum_extras_query
    input:
      ids: { type: array, items: integer, optional: true }

  lists_in_axum_extras_form:
    <<: *write
    rest: POST /lists_in_axum_extras_form
    encoding: form
    input:
      tags: { type: array, items: string, optional: true }

  payload:
    <<: *write
    rest: PUT /payload
    input:
      ids: { type: array, items: integer, in: payload }

  optional_payload:
    <<: *write
    rest: POST /optional_payload
    input:
      body: { type: object, in: payload, optional: true, properties: { title: string } }

  inside_result:
    <<: *write
    rest: POST /inside_result
    input:
      title: string

  wrapper:
    <<: *write
    rest: POST /wrapper
    input:
      title: string

  merge_patch:
    <<: *write
    rest: PATCH /merge_patch
    content_type: application/merge-patch+json
    input:
      title: { type: string, optional: true }

  operation_key:
    <<: *write
    rest: POST /operation_key
    idempotency: own_key
    input:
      title: string

  own_input:
    <<: *write
    rest: POST /own_input/{id}
    input:
      id: string
      title: string
      language: { type: string, in: header }

  generated_struct_as_json:
    <<: *write
    rest: POST /generated_struct_as_json
    input:
      title: string
      note: { type: string, optional: true }

  shared_route:
    <<: *write
    rest: POST /shared
    input:
      title: string
      note: { type: string, optional: true }

  narrower_sibling:
    <<: *write
    rest: POST /shared
    input:
      title: { type: string, maxLength: 10 }

  mounted_with_types:
    <<: *read
    rest: GET /mounted/{id}
    input:
      id: integer

  types_named_on_the_handler:
    <<: *write
    rest: POST /named
    input:
      title: string

  catch_all_beside_each_value:
    <<: *write
    rest: POST /catch_all_beside_each_value
    input:
      state: { enum: [open, closed] }

  flattened_option:
    <<: *write
    rest: POST /flattened_option
    input:
      sort: { enum: [asc, desc] }
      page: { type: integer, minimum: 1, maximum: 9 }

  typed_header:
    <<: *read
    rest: GET /typed_header
    input:
      range: { type: string, in: header, optional: true }

  optional_multipart:
    <<: *write
    rest: POST /optional_multipart

  wildcard:
    <<: *read
    rest: GET /wildcard/{root}/{*path}
    input:
      root: string
      path: string

  generated_struct_as_the_whole_body:
    <<: *write
    rest: POST /generated_struct_as_the_whole_body
    input:
      count: integer

  union_read_as_one_struct:
    <<: *write
    rest: POST /union_read_as_one_struct
    input:
      target:
        oneOf:
          - { type: object, properties: { kind: { const: mail }, to: string } }
          - { type: object, properties: { kind: { const: sms }, to: string } }
