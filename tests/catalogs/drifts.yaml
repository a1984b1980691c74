# Handlers that have drifted from the catalog, each in one way. The handlers are in it/handlers/drifts.rs.
version: 1
name: drifts

types:
  Noted: { type: object, properties: { note: { type: string, optional: true } } }

operations:
  renamed_optional_field:
    <<: &write { description: A case., sensitivity: write }
    rest: PATCH /renamed_optional_field
    input:
      title: { type: string, optional: true }

  removed_field:
    <<: *write
    rest: POST /removed_field
    input:
      title: string
      note: { type: string, optional: true }

  renamed_required_field:
    <<: *write
    rest: POST /renamed_required_field
    input:
      title: string

  renamed_among_other_fields:
    <<: *write
    rest: POST /renamed_among_other_fields
    input:
      title: string
      owner: { type: object, properties: { team_id: string, user_id: string } }

  rename_all_added:
    <<: *write
    rest: POST /rename_all_added
    input:
      due_date: { type: string, optional: true }

  skipped_field:
    <<: *write
    rest: POST /skipped_field
    input:
      role: { type: string, optional: true }

  ignored_when_nested:
    <<: *write
    rest: POST /ignored_when_nested
    input:
      owner: { type: object, properties: { name: string, team: { type: string, optional: true } } }

  ignored_in_a_list:
    <<: *write
    rest: POST /ignored_in_a_list
    input:
      lines: { type: array, items: { type: object, properties: { sku: string, gift: boolean } } }

  ignored_under_flatten:
    <<: *write
    rest: POST /ignored_under_flatten
    input:
      title: string
      cursor: { type: string, optional: true }
      order: { type: string, optional: true }

  ignored_deep_under_flatten:
    <<: *write
    rest: POST /ignored_deep_under_flatten
    input:
      owner: { type: object, properties: { team: { type: string, optional: true } } }

  ignored_in_a_tagged_variant:
    <<: *write
    rest: POST /ignored_in_a_tagged_variant
    input:
      target:
        oneOf:
          - { type: object, properties: { kind: { const: folder }, name: string } }
          - { type: object, properties: { kind: { const: trash }, name: string } }

  ignored_in_an_untagged_variant:
    <<: *write
    rest: POST /ignored_in_an_untagged_variant
    input:
      target: { type: object, properties: { name: string, color: { type: string, optional: true } } }

  ignored_in_the_query:
    <<: &read { description: A case., sensitivity: read }
    rest: GET /ignored_in_the_query
    input:
      text: { type: string, optional: true }

  ignored_in_a_flattened_query:
    <<: *read
    rest: GET /ignored_in_a_flattened_query
    input:
      cursor: { type: string, optional: true }
      order: { type: string, optional: true }

  ignored_in_a_form:
    <<: *write
    rest: POST /ignored_in_a_form
    encoding: form
    input:
      title: string
      note: { type: string, optional: true }

  ignored_fixed_value:
    <<: *read
    rest: GET /ignored_fixed_value
    input:
      view: { fixed: summary }

  ignored_open_object:
    <<: *write
    rest: POST /ignored_open_object
    input:
      labels: { type: object, additionalProperties: string }

  unknown_field_is_denied:
    <<: *write
    rest: POST /unknown_field_is_denied
    input:
      title: string
      note: { type: string, optional: true }

  new_required_fields:
    <<: *write
    rest: POST /new_required_fields
    input:
      title: string

  required_but_optional:
    <<: *write
    rest: POST /required_but_optional
    input:
      title: { type: string, optional: true }

  required_when_nested:
    <<: *write
    rest: POST /required_when_nested
    input:
      owner: { type: object, properties: { name: string } }

  required_under_flatten:
    <<: *write
    rest: POST /required_under_flatten
    input:
      title: string

  required_in_the_query:
    <<: *read
    rest: GET /required_in_the_query
    input:
      text: { type: string, optional: true }

  string_read_as_integer:
    <<: *write
    rest: POST /string_read_as_integer
    input:
      count: string

  integer_read_as_string:
    <<: *write
    rest: POST /integer_read_as_string
    input:
      count: integer

  number_read_as_integer:
    <<: *write
    rest: POST /number_read_as_integer
    input:
      price: number

  scalar_read_as_list:
    <<: *write
    rest: POST /scalar_read_as_list
    input:
      tags: string

  other_item_type:
    <<: *write
    rest: POST /other_item_type
    input:
      ids: { type: array, items: string }

  other_type_under_flatten:
    <<: *write
    rest: POST /other_type_under_flatten
    input:
      name: string
      count: string
      note: string

  other_type_in_the_query:
    <<: *read
    rest: GET /other_type_in_the_query
    input:
      closed: { type: string, optional: true }

  date_read_as_uuid:
    <<: *write
    rest: POST /date_read_as_uuid
    input:
      day: { type: string, format: date }

  bounds_too_wide:
    <<: *write
    rest: POST /bounds_too_wide
    input:
      points: { type: integer, minimum: 1, maximum: 1000 }

  zero_is_refused:
    <<: *read
    rest: GET /zero_is_refused
    input:
      page: { type: integer, minimum: 0, maximum: 255 }

  list_in_axums_query:
    <<: *read
    rest: GET /list_in_axums_query
    input:
      tags: { type: array, items: string, optional: true }

  enum_values_refused:
    <<: *write
    rest: POST /enum_values_refused
    input:
      kind: { enum: [low, urgent, high, later] }

  enum_value_in_a_list:
    <<: *read
    rest: GET /enum_value_in_a_list
    input:
      kinds: { type: array, items: { enum: [low, urgent] } }

  tagged_branch_refused:
    <<: *write
    rest: POST /tagged_branch_refused
    input:
      target:
        oneOf:
          - { type: object, properties: { kind: { const: folder } } }
          - { type: object, properties: { kind: { const: forward }, to: string } }

  untagged_branch_refused:
    <<: *write
    rest: POST /untagged_branch_refused
    input:
      target: { oneOf: [string, boolean] }

  null_refused:
    <<: *write
    rest: PATCH /null_refused
    input:
      title: { type: string, optional: true, nullable: true }

  null_item_refused:
    <<: *write
    rest: POST /null_item_refused
    input:
      tags: { type: array, items: { type: string, nullable: true } }

  too_few_path_parameters:
    <<: *read
    rest: GET /too_few_path_parameters/{team}/{id}
    input:
      team: string
      id: string

  too_many_path_parameters:
    <<: *read
    rest: GET /too_many_path_parameters/{id}
    input:
      id: string

  other_path_name:
    <<: *read
    rest: GET /other_path_name/{id}
    input:
      id: string

  other_path_type:
    <<: *read
    rest: GET /other_path_type/{team}/{id}
    input:
      team: string
      id: string

  marked_on_another_function:
    <<: *write
    rest: DELETE /marked_on_another_function/{id}
    input:
      id: string

  no_body_extractor:
    <<: *write
    rest: POST /no_body_extractor
    input:
      title: string

  no_header_extractor:
    <<: *read
    rest: GET /no_header_extractor
    input:
      language: { type: string, in: header }

  sent_in_the_wrong_place:
    <<: *write
    rest: POST /sent_in_the_wrong_place
    input:
      title: string
      notify: { type: boolean, optional: true }

  form_sent_as_json:
    <<: *write
    rest: POST /form_sent_as_json
    input:
      title: string

  body_is_a_list:
    <<: *write
    rest: POST /body_is_a_list
    input:
      ids: { type: array, items: integer }

  body_may_be_left_out:
    <<: *write
    rest: POST /body_may_be_left_out
    input:
      body: { type: object, in: payload, optional: true, properties: { title: string } }

  no_input_yet:
    <<: *write
    rest: POST /no_input_yet/{id}
    input:
      id: string

  inside_option:
    <<: *write
    rest: POST /inside_option
    input:
      title: string
      note: { type: string, optional: true }

  inside_result:
    <<: *read
    rest: GET /inside_result
    input:
      text: { type: string, optional: true }

  through_an_alias:
    <<: *write
    rest: POST /through_an_alias
    input:
      note: { type: string, optional: true }

  through_a_wrapper:
    <<: *write
    rest: POST /through_a_wrapper
    input:
      note: { type: string, optional: true }

  in_axum_extras_form:
    <<: *write
    rest: POST /in_axum_extras_form
    encoding: form
    input:
      note: { type: string, optional: true }

  misspelt_beside_an_unknown_extractor:
    <<: *read
    rest: GET /misspelt_beside_an_unknown_extractor
    input:
      cursor: { type: string, optional: true }

  found_beside_a_made_up_string:
    <<: *write
    rest: POST /found_beside_a_made_up_string
    input:
      code: string
      note: { type: string, optional: true }

  name_and_alias_both_sent:
    <<: *write
    rest: POST /name_and_alias_both_sent
    input:
      title: string
      name: { type: string, optional: true }

  found_beside_a_rule_for_the_struct:
    <<: *write
    rest: POST /found_beside_a_rule_for_the_struct
    input:
      from: string
      note: { type: string, optional: true }

  input_of_a_multipart_body:
    <<: *write
    rest: POST /input_of_a_multipart_body
    encoding: multipart
    input:
      file: bytes

  shared_route:
    <<: *write
    rest: POST /shared
    input:
      title: { type: string, maxLength: 10 }

  refused_sibling:
    <<: *write
    rest: POST /shared
    input:
      title: { type: string, maxLength: 20 }
      note: { type: string, optional: true }

  mounted_with_types:
    <<: *read
    rest: GET /mounted/{id}
    input:
      id: string

  ignored_in_a_type_that_branches_share:
    <<: *write
    rest: POST /ignored_in_a_type_that_branches_share
    input:
      target:
        oneOf:
          - { type: object, properties: { kind: { const: a }, part: Noted } }
          - { type: object, properties: { kind: { const: b }, part: Noted } }

  value_dropped_by_a_flattened_option:
    <<: *write
    rest: POST /value_dropped_by_a_flattened_option
    input:
      sort: { enum: [asc, desc] }

  type_dropped_by_a_flattened_option:
    <<: *write
    rest: POST /type_dropped_by_a_flattened_option
    input:
      page: string

  value_read_as_the_catch_all:
    <<: *write
    rest: POST /value_read_as_the_catch_all
    input:
      state: { enum: [closed, open, shut] }

  no_body_for_a_result:
    <<: *write
    rest: POST /no_body_for_a_result
    input:
      notify: { type: boolean, in: query }

  longer_than_a_fixed_length:
    <<: *write
    rest: POST /longer_than_a_fixed_length
    input:
      point: { type: array, items: number, minItems: 2, maxItems: 3 }

  second_example_refused:
    <<: *write
    rest: POST /second_example_refused
    input:
      code: { type: string, examples: [TR-1, latest] }

  number_under_flatten_in_a_query:
    <<: *read
    rest: GET /number_under_flatten_in_a_query
    input:
      page: { type: integer, minimum: 1, maximum: 9 }

  integer_read_as_uuid:
    <<: *read
    rest: GET /integer_read_as_uuid/{id}
    input:
      id: { type: integer, minimum: 1 }

  instant_read_as_local_time:
    <<: *write
    rest: POST /instant_read_as_local_time
    input:
      at: { type: string, format: date-time }

  steps_read_as_integer:
    <<: *write
    rest: POST /steps_read_as_integer
    input:
      price: { type: number, multipleOf: 0.2 }

  number_read_as_enum:
    <<: *read
    rest: GET /number_read_as_enum
    input:
      size: number

  bound_refused_by_an_untagged_variant:
    <<: *write
    rest: POST /bound_refused_by_an_untagged_variant
    input:
      target: { type: object, properties: { count: { type: integer, minimum: -5, maximum: 9 } } }

  multipart_without_a_body:
    <<: *write
    rest: POST /multipart_without_a_body

  multipart_sent_as_json:
    <<: *write
    rest: POST /multipart_sent_as_json
    input:
      photo: bytes

  half_of_a_flattened_option:
    <<: *write
    rest: POST /half_of_a_flattened_option
    input:
      lat: { type: number, optional: true }
      lon: { type: number, optional: true }

  generated_struct_in_a_query:
    <<: *read
    rest: GET /generated_struct_in_a_query
    input:
      limit: { type: integer, minimum: 1, maximum: 9, optional: true }

  generated_struct_in_a_body:
    <<: *write
    rest: POST /generated_struct_in_a_body/{id}
    input:
      id: string
      title: string

  other_header_than_the_typed_one:
    <<: *read
    rest: GET /other_header_than_the_typed_one
    input:
      range: { type: string, in: header, wire: X-Range }

  mounted_function_with_a_new_struct:
    <<: *write
    rest: POST /mounted_function_with_a_new_struct/{id}
    input:
      id: { type: integer, minimum: 0, maximum: 255 }
      note: { type: string, optional: true }

  served_with_another_input:
    <<: *read
    rest: GET /served_with_another_input/{id}
    input:
      id: string

  form_with_another_media_type:
    <<: *write
    rest: POST /form_with_another_media_type
    content_type: application/merge-patch+json
    input:
      title: string

  required_in_another_place:
    <<: *write
    rest: POST /required_in_another_place
    input:
      team: string

  renamed_to_something_unlike:
    <<: *write
    rest: POST /renamed_to_something_unlike
    input:
      title: { type: string, optional: true }

  one_of_several_unsent_fields:
    <<: *write
    rest: POST /one_of_several_unsent_fields
    input:
      title: { type: string, optional: true }

  form_without_a_body:
    <<: *write
    rest: POST /form_without_a_body
    input:
      notify: { type: boolean, in: query }

  path_parameter_that_the_route_lacks:
    <<: *read
    rest: GET /path_parameter_that_the_route_lacks

  parsed_under_a_safeguard:
    <<: *write
    rest: POST /parsed_under_a_safeguard
    idempotency: key
    same_effect: { arguments: [id], within: 1m }
    input:
      id: string
