# Handlers that the check cannot judge, or that the catalog exempts. The handlers are in it/handlers/unchecked.rs.
version: 1
name: unchecked

operations:
  json_value:
    <<: &write { description: A case., sensitivity: write }
    rest: POST /json_value
    input:
      title: string

  query_map:
    <<: &read { description: A case., sensitivity: read }
    rest: GET /query_map
    input:
      text: string

  flattened_map:
    <<: *write
    rest: POST /flattened_map
    input:
      title: string
      color: string

  value_under_flatten:
    <<: *write
    rest: POST /value_under_flatten
    input:
      data: { type: object, properties: { color: string } }

  made_up_string:
    <<: *write
    rest: POST /made_up_string
    input:
      code: string
      title: string

  string_read_as_uuid:
    <<: *read
    rest: GET /string_read_as_uuid/{id}
    input:
      id: string

  string_read_as_enum:
    <<: *write
    rest: POST /string_read_as_enum
    input:
      kind: string

  narrower_integer:
    <<: *write
    rest: POST /narrower_integer
    input:
      points: integer

  panic:
    <<: *write
    rest: POST /panic
    input:
      title: string
      code: string

  rule_for_a_flattened_struct:
    <<: *write
    rest: POST /rule_for_a_flattened_struct
    input:
      done: boolean

  unknown_extractor:
    <<: *read
    rest: GET /unknown_extractor
    input:
      text: string

  raw_body:
    <<: *write
    rest: POST /raw_body
    input:
      title: string

  header_map:
    <<: *read
    rest: GET /header_map
    input:
      language: { type: string, in: header }

  exempt_argument:
    <<: *write
    rest: POST /exempt_argument/{tenant}
    unchecked: { tenant: Middleware reads it. }
    input:
      tenant: string
      title: string

  exempt_handler:
    <<: *write
    rest: POST /exempt_handler
    unchecked: It is a stub for now.
    input:
      title: string

  mounted_without_types:
    <<: *read
    rest: GET /mounted

  made_up_string_in_a_flattened_option:
    <<: *write
    rest: POST /made_up_string_in_a_flattened_option
    input:
      owner: string
      team: string
      note: string

  optional_body_for_a_result:
    <<: *write
    rest: POST /optional_body_for_a_result
    input:
      body: { type: object, in: payload, optional: true, properties: { title: string } }

  joined_list_read_as_one_item:
    <<: *read
    rest: GET /joined_list_read_as_one_item
    input:
      tags: { type: array, items: string, explode: false }

  unknown_reader_of_a_header:
    <<: *read
    rest: GET /unknown_reader_of_a_header
    input:
      version: { type: string, in: header, wire: Accept-Version }

  unknown_wrapper:
    <<: *write
    rest: POST /unknown_wrapper
    input:
      title: string

  wrapper_from_another_crate:
    <<: *write
    rest: POST /wrapper_from_another_crate/{id}
    input:
      id: string
      title: string

  generic_function:
    <<: *read
    rest: GET /generic_function

  raw_body_for_a_struct:
    <<: *write
    rest: POST /raw_body_for_a_struct
    encoding: raw
    content_type: application/json
    input:
      body: { type: string, in: payload }

  no_call_can_be_built:
    <<: *write
    rest: POST /no_call_can_be_built
    input:
      title: { type: string, pattern: '^(ab)+$', minLength: 5 }

  narrower_integer_in_a_variant:
    <<: *write
    rest: POST /narrower_integer_in_a_variant
    input:
      target: { type: object, properties: { count: integer } }

  rule_for_two_fields:
    <<: *write
    rest: POST /rule_for_two_fields
    input:
      from: string
      to: string
