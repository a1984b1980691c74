# Outputs, beside the answers of their handlers. The handlers are in it/handlers/answers.rs.
version: 1
name: answers

types:
  Book:
    type: object
    properties:
      id: integer
      title: string
      subtitle: { type: string, optional: true }
      shelf: { type: string, nullable: true }
  Books: { type: array, items: Book }
  Titled: { type: object, properties: { id: integer, title: string } }
  Branching: { type: object, properties: { name: string, below: { type: array, items: Branching } } }
  Loan: { type: object, properties: { kind: { const: loan }, days: integer } }
  Sale: { type: object, properties: { kind: { const: sale }, cents: integer } }

operations:
  # These disagree.
  renamed:
    <<: &read { description: A case., sensitivity: read }
    rest: GET /renamed
    output: { type: object, properties: { titel: string } }
  removed: { <<: *read, rest: GET /removed, output: { type: object, properties: { id: integer, pages: integer } } }
  optional_removed:
    { <<: *read, rest: GET /optional_removed, output: { type: object, properties: { pages: { type: integer, optional: true } } } }
  skipped: { <<: *read, rest: GET /skipped, output: { type: object, properties: { cost: integer } } }
  renamed_when_serialized: { <<: *read, rest: GET /renamed_when_serialized, output: { type: object, properties: { added: string } } }
  case_changed: { <<: *read, rest: GET /case_changed, output: { type: object, properties: { due_date: string } } }
  retyped: { <<: *read, rest: GET /retyped, output: { type: object, properties: { id: string } } }
  now_a_fraction: { <<: *read, rest: GET /now_a_fraction, output: { type: object, properties: { price: integer } } }
  now_nullable: { <<: *read, rest: GET /now_nullable, output: { type: object, properties: { shelf: string } } }
  now_left_out_if_empty:
    { <<: *read, rest: GET /now_left_out_if_empty, output: { type: object, properties: { tags: { type: array, items: string } } } }
  item_retyped:
    <<: *read
    rest: GET /item_retyped
    output: { type: object, properties: { tags: { type: array, items: integer, optional: true } } }
  put_in_an_envelope: { <<: *read, rest: GET /put_in_an_envelope, output: { type: object, properties: { id: integer } } }
  taken_out_of_an_envelope:
    { <<: *read, rest: GET /taken_out_of_an_envelope, output: { type: object, properties: { data: Titled } } }
  list_put_in_a_page: { <<: *read, rest: GET /list_put_in_a_page, output: { type: array, items: Titled } }
  now_a_list: { <<: *read, rest: GET /now_a_list, output: Titled }
  whole_may_be_null: { <<: *read, rest: GET /whole_may_be_null, output: Titled }
  gone_under_flatten: { <<: *read, rest: GET /gone_under_flatten, output: { type: object, properties: { author: string } } }
  gone_deep_in_a_list:
    <<: *read
    rest: GET /gone_deep_in_a_list
    output: { type: object, properties: { items: { type: array, items: { type: object, properties: { isbn: string } } } } }
  variant_gone:
    <<: *read
    rest: GET /variant_gone
    output: { oneOf: [Loan, { type: object, properties: { kind: { const: gift } } }] }
  retyped_in_a_variant:
    <<: *read
    rest: GET /retyped_in_a_variant
    output: { oneOf: [Loan, { type: object, properties: { kind: { const: sale }, cents: string } }] }
  now_only_in_one_variant: { <<: *read, rest: GET /now_only_in_one_variant, output: { type: object, properties: { days: integer } } }
  values_respelt: { <<: *read, rest: GET /values_respelt, output: { enum: [NEW, USED] } }
  map_value_retyped: { <<: *read, rest: GET /map_value_retyped, output: { type: object, additionalProperties: string } }
  retyped_in_a_recursive_type: { <<: *read, rest: GET /retyped_in_a_recursive_type, output: Branching }
  drifted_in_another_module: { <<: *read, rest: GET /drifted_in_another_module, output: { type: object, properties: { id: string } } }
  generated_removed: { <<: *read, rest: GET /generated_removed, output: { type: object, properties: { pages: integer } } }
  generated_retyped: { <<: *read, rest: GET /generated_retyped, output: { type: array, items: { type: object, properties: { id: string } } } }
  generated_nullable: { <<: *read, rest: GET /generated_nullable, output: { type: object, properties: { shelf: string } } }

  # These agree.
  all_members: { <<: *read, rest: GET /all_members, output: Book }
  fewer_members: { <<: *read, rest: GET /fewer_members, output: Titled }
  inside_a_result: { <<: *read, rest: GET /inside_a_result, output: Titled }
  inside_a_tuple: { <<: *read, rest: GET /inside_a_tuple, output: Titled }
  beside_an_opaque_error: { <<: *read, rest: GET /beside_an_opaque_error, output: Titled }
  through_an_alias: { <<: *read, rest: GET /through_an_alias, output: Titled }
  through_a_wrapper: { <<: *read, rest: GET /through_a_wrapper, output: Titled }
  named_on_the_handler: { <<: *read, rest: GET /named_on_the_handler, output: Titled }
  flattened: { <<: *read, rest: GET /flattened, output: { type: object, properties: { id: integer, copies: integer } } }
  left_out_if_none_or_empty:
    <<: *read
    rest: GET /left_out_if_none_or_empty
    output:
      type: object
      properties: { subtitle: { type: string, optional: true }, tags: { type: array, items: string, optional: true } }
  serialized_name: { <<: *read, rest: GET /serialized_name, output: { type: object, properties: { created: string } } }
  integer_as_number: { <<: *read, rest: GET /integer_as_number, output: { type: object, properties: { id: number } } }
  envelope: { <<: *read, rest: GET /envelope, output: { type: object, properties: { data: Titled } } }
  page: { <<: *read, rest: GET /page, output: { type: object, properties: { items: Books } } }
  internally_tagged: { <<: *read, rest: GET /internally_tagged, output: { oneOf: [Loan, Sale] } }
  one_variant_shown: { <<: *read, rest: GET /one_variant_shown, output: Loan }
  variants_as_one_object:
    <<: *read
    rest: GET /variants_as_one_object
    output:
      type: object
      properties: { kind: string, days: { type: integer, optional: true }, cents: { type: integer, optional: true } }
  adjacently_tagged:
    <<: *read
    rest: GET /adjacently_tagged
    output:
      oneOf:
        - { type: object, properties: { t: { const: Found }, c: Titled } }
        - { type: object, properties: { t: { const: Missing } } }
  externally_tagged:
    <<: *read
    rest: GET /externally_tagged
    output: { anyOf: [string, { type: object, properties: { Found: Titled } }] }
  untagged: { <<: *read, rest: GET /untagged, output: { anyOf: [{ type: object, properties: { id: string } }, Titled] } }
  fewer_values: { <<: *read, rest: GET /fewer_values, output: { enum: [new] } }
  map: { <<: *read, rest: GET /map, output: { type: object, additionalProperties: integer } }
  recursive: { <<: *read, rest: GET /recursive, output: Branching }
  shown_whole: { <<: *read, rest: GET /shown_whole, output: { type: object, properties: { data: any } } }
  generated: { <<: *read, rest: GET /generated, output: Book }
  generated_with_more: { <<: *read, rest: GET /generated_with_more, output: { type: array, items: Titled } }

  # These cannot be judged.
  opaque: { <<: *read, rest: GET /opaque, output: Titled }
  without_a_schema: { <<: *read, rest: GET /without_a_schema, output: Titled }
  any_value: { <<: *read, rest: GET /any_value, output: { type: object, properties: { data: Titled } } }
  member_of_a_map: { <<: *read, rest: GET /member_of_a_map, output: { type: object, properties: { id: integer } } }
