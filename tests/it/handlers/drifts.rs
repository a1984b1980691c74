//! Handlers that have drifted from the catalog, each in one way.
//!
//! Each module is the handler of the operation of that name in catalogs/drifts.yaml.

#![allow(dead_code)]

use super::extractors::*;

toolroute::catalog!(pub mod catalog = "drifts", state = ());

pub fn cases() -> Vec<super::recheck::Case> {
    cases_of!(catalog, "drifts.yaml")
}

/// Each finding: its operation, its argument, and some of its text.
#[rustfmt::skip]
pub const EXPECTED: &[(&str, &str, &str)] = &[
    ("renamed_optional_field", "title", "did you mean its field `titel`?"),
    ("removed_field", "note", "the handler ignores"),
    ("renamed_required_field", "title", "wire: name"),
    ("renamed_among_other_fields", "title", "wire: name"),
    ("renamed_among_other_fields", "owner.team_id", "teamId: string"),
    ("renamed_among_other_fields", "owner.user_id", "userId: string"),
    ("rename_all_added", "due_date", "wire: dueDate"),
    ("skipped_field", "role", "the handler ignores"),
    ("ignored_when_nested", "owner.team", "the handler ignores"),
    ("ignored_in_a_list", "lines[].gift", "the handler ignores"),
    ("ignored_under_flatten", "order", "the handler ignores"),
    ("ignored_deep_under_flatten", "owner.team", "the handler ignores"),
    ("ignored_in_a_tagged_variant", "target.name", "the handler ignores"),
    ("ignored_in_an_untagged_variant", "target.color", "the handler ignores"),
    ("ignored_in_the_query", "text", "wire: q"),
    ("ignored_in_a_flattened_query", "order", "the handler ignores"),
    ("ignored_in_a_form", "note", "the handler ignores"),
    ("ignored_fixed_value", "view", "the handler ignores"),
    ("ignored_open_object", "labels.*", "members of any name"),
    ("unknown_field_is_denied", "note", "refuses a call that sends it"),
    ("new_required_fields", "project", "project: { type: string, format: uuid }"),
    ("new_required_fields", "points", "points: { type: integer, minimum: 0, maximum: 255 }"),
    ("required_but_optional", "title", "lets it be left out"),
    ("required_when_nested", "owner.active", "active: boolean"),
    ("required_under_flatten", "urgent", "urgent: boolean"),
    ("required_in_the_query", "team", "the catalog lacks it"),
    ("string_read_as_integer", "count", "count: { type: integer, minimum: 0, maximum: 255 }"),
    ("integer_read_as_string", "count", "count: string"),
    ("number_read_as_integer", "price", "price: integer"),
    ("scalar_read_as_list", "tags", "tags: { type: array, items: string }"),
    ("other_item_type", "ids[]", "items: integer"),
    ("other_type_under_flatten", "count", "reads another type"),
    ("other_type_in_the_query", "closed", "reads another type"),
    ("date_read_as_uuid", "day", "format: uuid"),
    ("bounds_too_wide", "points", "minimum: 1, maximum: 255"),
    ("zero_is_refused", "page", "refuses `0`"),
    ("list_in_axums_query", "tags", "axum-extra's"),
    ("enum_values_refused", "kind", "refuses `\"urgent\"`"),
    ("enum_values_refused", "kind", "enum: [low, high, late]"),
    ("enum_value_in_a_list", "kinds[]", "refuses `\"urgent\"`"),
    ("tagged_branch_refused", "target.kind", "refuses `\"forward\"`"),
    ("untagged_branch_refused", "target", "the branch of `target` that is a boolean"),
    ("null_refused", "title", "refuses null"),
    ("null_item_refused", "tags[]", "refuses null"),
    ("too_few_path_parameters", "", "takes 1 path parameter"),
    ("too_many_path_parameters", "", "takes 2 path parameters"),
    ("other_path_name", "issue_id", "wire: issue_id"),
    ("other_path_name", "id", "the handler ignores"),
    ("other_path_type", "id", "reads another type"),
    ("marked_on_another_function", "id", "no extractor that reads the path"),
    ("no_body_extractor", "title", "no extractor that reads the body"),
    ("no_header_extractor", "language", "no extractor that reads the header"),
    ("sent_in_the_wrong_place", "notify", "in: query"),
    ("form_sent_as_json", "", "encoding: form"),
    ("body_is_a_list", "", "in: payload"),
    ("body_may_be_left_out", "", "`payload` argument be left out"),
    ("no_input_yet", "", "paste the block"),
    ("inside_option", "note", "the handler ignores"),
    ("inside_result", "text", "the handler ignores"),
    ("through_an_alias", "note", "takes `Json<Body>`"),
    ("through_a_wrapper", "note", "takes `Validated<Body>`"),
    ("in_axum_extras_form", "note", "the handler ignores"),
    ("misspelt_beside_an_unknown_extractor", "cursor", "the handler ignores"),
    ("found_beside_a_made_up_string", "note", "the handler ignores"),
    ("name_and_alias_both_sent", "title", "another argument into one field"),
    ("found_beside_a_rule_for_the_struct", "note", "the handler ignores"),
    ("input_of_a_multipart_body", "", "cannot read a multipart body"),
    ("refused_sibling", "title", "the `Input` of `shared_route`"),
    ("refused_sibling", "note", "the `Input` of `shared_route`"),
    ("mounted_with_types", "id", "reads another type"),
    ("ignored_in_a_type_that_branches_share", "target.part.note", "the handler ignores"),
    ("value_dropped_by_a_flattened_option", "sort", "cannot read `\"desc\"`"),
    ("type_dropped_by_a_flattened_option", "page", "cannot read a value of this type"),
    ("value_read_as_the_catch_all", "state", "no variant for `\"closed\"`"),
    ("value_read_as_the_catch_all", "state", "no variant for `\"shut\"`"),
    ("no_body_for_a_result", "", "the catalog sends none"),
    ("longer_than_a_fixed_length", "point", "refuses a valid value"),
    ("second_example_refused", "code", "refuses `\"latest\"`"),
    ("number_under_flatten_in_a_query", "page", "move this one to the outer struct"),
    ("integer_read_as_uuid", "id", "id: { type: string, format: uuid }"),
    ("instant_read_as_local_time", "at", "pattern:"),
    ("steps_read_as_integer", "price", "price: integer"),
    ("number_read_as_enum", "size", "enum: [small, large]"),
    ("bound_refused_by_an_untagged_variant", "target.count", "refuses `-5`"),
    ("multipart_without_a_body", "", "reads a multipart body, and the catalog sends none"),
    ("multipart_sent_as_json", "", "the catalog sends `application/json`"),
    ("half_of_a_flattened_option", "lat", "`lat` is read only together with `lon`"),
    ("half_of_a_flattened_option", "lon", "`lon` is read only together with `lat`"),
    ("generated_struct_in_a_query", "", "take `Input<GeneratedStructInAQuery>`"),
    ("generated_struct_in_a_body", "", "take `Input<GeneratedStructInABody>`"),
    ("other_header_than_the_typed_one", "range", "no extractor that reads the header"),
    ("mounted_function_with_a_new_struct", "note", "the handler ignores"),
    ("served_with_another_input", "", "which is on another route"),
    ("form_with_another_media_type", "", "remove `content_type`"),
    ("required_in_another_place", "team", "the catalog sends it in the body"),
    ("required_in_another_place", "team", "no extractor that reads the body"),
    ("renamed_to_something_unlike", "title", "wire: summary"),
    ("one_of_several_unsent_fields", "title", "are `summary` and `heading`"),
    ("form_without_a_body", "", "encoding: form"),
    ("path_parameter_that_the_route_lacks", "team", "the route has none"),
    ("parsed_under_a_safeguard", "id", "another spelling"),
];

mod renamed_optional_field {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        titel: Option<String>,
    }

    #[toolroute::handler(renamed_optional_field, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod removed_field {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(removed_field, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod renamed_required_field {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        name: String,
    }

    #[toolroute::handler(renamed_required_field, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod renamed_among_other_fields {
    use super::*;
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        name: String,
        not_exposed: Option<String>,
        owner: Owner,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Owner {
        team_id: String,
        user_id: String,
    }

    #[toolroute::handler(renamed_among_other_fields, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod rename_all_added {
    use super::*;
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Body {
        due_date: Option<String>,
    }

    #[toolroute::handler(rename_all_added, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod skipped_field {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(skip)]
        role: Option<String>,
    }

    #[toolroute::handler(skipped_field, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod ignored_when_nested {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        owner: Owner,
    }
    #[derive(Deserialize)]
    struct Owner {
        name: String,
    }

    #[toolroute::handler(ignored_when_nested, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod ignored_in_a_list {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        lines: Vec<Line>,
    }
    #[derive(Deserialize)]
    struct Line {
        sku: String,
    }

    #[toolroute::handler(ignored_in_a_list, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod ignored_under_flatten {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
        #[serde(flatten)]
        page: Page,
    }
    #[derive(Deserialize)]
    struct Page {
        cursor: Option<String>,
    }

    #[toolroute::handler(ignored_under_flatten, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod ignored_deep_under_flatten {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Deserialize)]
    struct Rest {
        owner: Owner,
    }
    #[derive(Deserialize)]
    struct Owner {
        name: Option<String>,
    }

    #[toolroute::handler(ignored_deep_under_flatten, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod ignored_in_a_tagged_variant {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Kind,
    }
    #[derive(Deserialize)]
    #[serde(tag = "kind", rename_all = "lowercase")]
    enum Kind {
        Folder { name: String },
        Trash,
    }

    #[toolroute::handler(ignored_in_a_tagged_variant, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod ignored_in_an_untagged_variant {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Kind,
    }
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Kind {
        Id(u64),
        Named { name: String },
    }

    #[toolroute::handler(ignored_in_an_untagged_variant, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod ignored_in_the_query {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        q: Option<String>,
    }

    #[toolroute::handler(ignored_in_the_query, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod ignored_in_a_flattened_query {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        page: Page,
    }
    #[derive(Deserialize)]
    struct Page {
        cursor: Option<String>,
    }

    #[toolroute::handler(ignored_in_a_flattened_query, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod ignored_in_a_form {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(ignored_in_a_form, catalog = super::catalog)]
    async fn handler(_: Form<Body>) {}
}

mod ignored_fixed_value {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        text: Option<String>,
    }

    #[toolroute::handler(ignored_fixed_value, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod ignored_open_object {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        labels: Labels,
    }
    #[derive(Deserialize)]
    struct Labels {
        color: Option<String>,
    }

    #[toolroute::handler(ignored_open_object, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod unknown_field_is_denied {
    use super::*;
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(unknown_field_is_denied, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod new_required_fields {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
        project: uuid::Uuid,
        points: u8,
    }

    #[toolroute::handler(new_required_fields, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod required_but_optional {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(required_but_optional, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod required_when_nested {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        owner: Owner,
    }
    #[derive(Deserialize)]
    struct Owner {
        name: String,
        active: bool,
    }

    #[toolroute::handler(required_when_nested, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod required_under_flatten {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Deserialize)]
    struct Rest {
        urgent: bool,
    }

    #[toolroute::handler(required_under_flatten, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod required_in_the_query {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        text: Option<String>,
        team: String,
    }

    #[toolroute::handler(required_in_the_query, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod string_read_as_integer {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        count: u8,
    }

    #[toolroute::handler(string_read_as_integer, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod integer_read_as_string {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        count: String,
    }

    #[toolroute::handler(integer_read_as_string, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod number_read_as_integer {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        price: i64,
    }

    #[toolroute::handler(number_read_as_integer, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod scalar_read_as_list {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        tags: Vec<String>,
    }

    #[toolroute::handler(scalar_read_as_list, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod other_item_type {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        ids: Vec<i64>,
    }

    #[toolroute::handler(other_item_type, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod other_type_under_flatten {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Deserialize)]
    struct Rest {
        name: String,
        count: i64,
        note: String,
    }

    #[toolroute::handler(other_type_under_flatten, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod other_type_in_the_query {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        closed: Option<bool>,
    }

    #[toolroute::handler(other_type_in_the_query, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod date_read_as_uuid {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        day: uuid::Uuid,
    }

    #[toolroute::handler(date_read_as_uuid, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod bounds_too_wide {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        points: u8,
    }

    #[toolroute::handler(bounds_too_wide, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod zero_is_refused {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        page: std::num::NonZeroU8,
    }

    #[toolroute::handler(zero_is_refused, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod list_in_axums_query {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        tags: Option<Vec<String>>,
    }

    #[toolroute::handler(list_in_axums_query, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod enum_values_refused {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        kind: Kind,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Kind {
        Low,
        High,
        Late,
        Hidden,
    }

    #[toolroute::handler(enum_values_refused, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod enum_value_in_a_list {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        kinds: Vec<Kind>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Kind {
        Low,
        High,
    }

    #[toolroute::handler(enum_value_in_a_list, catalog = super::catalog)]
    async fn handler(_: axum_extra::extract::Query<Body>) {}
}

mod tagged_branch_refused {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Kind,
    }
    #[derive(Deserialize)]
    #[serde(tag = "kind", rename_all = "lowercase")]
    enum Kind {
        Folder,
        Trash,
    }

    #[toolroute::handler(tagged_branch_refused, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod untagged_branch_refused {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Kind,
    }
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Kind {
        Id(u64),
        Name(String),
    }

    #[toolroute::handler(untagged_branch_refused, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod null_refused {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        title: String,
    }

    #[toolroute::handler(null_refused, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod null_item_refused {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        tags: Vec<String>,
    }

    #[toolroute::handler(null_item_refused, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod too_few_path_parameters {
    use super::*;

    #[toolroute::handler(too_few_path_parameters, catalog = super::catalog)]
    async fn handler(_: Path<String>) {}
}

mod too_many_path_parameters {
    use super::*;

    #[toolroute::handler(too_many_path_parameters, catalog = super::catalog)]
    async fn handler(_: Path<(String, String)>) {}
}

mod other_path_name {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        issue_id: String,
    }

    #[toolroute::handler(other_path_name, catalog = super::catalog)]
    async fn handler(_: Path<Body>) {}
}

mod other_path_type {
    use super::*;

    #[toolroute::handler(other_path_type, catalog = super::catalog)]
    async fn handler(_: Path<(String, u64)>) {}
}

mod marked_on_another_function {

    #[toolroute::handler(marked_on_another_function, catalog = super::catalog)]
    async fn handler() {}
}

mod no_body_extractor {
    use super::*;

    #[toolroute::handler(no_body_extractor, catalog = super::catalog)]
    async fn handler(_: State<()>, _: Credential) {}
}

mod no_header_extractor {

    #[toolroute::handler(no_header_extractor, catalog = super::catalog)]
    async fn handler() {}
}

mod sent_in_the_wrong_place {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }
    #[derive(Deserialize)]
    struct Options {
        notify: Option<bool>,
    }

    #[toolroute::handler(sent_in_the_wrong_place, catalog = super::catalog)]
    async fn handler(_: Query<Options>, _: Json<Body>) {}
}

mod form_sent_as_json {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(form_sent_as_json, catalog = super::catalog)]
    async fn handler(_: Form<Body>) {}
}

mod body_is_a_list {
    use super::*;

    #[toolroute::handler(body_is_a_list, catalog = super::catalog)]
    async fn handler(_: Json<Vec<i64>>) {}
}

mod body_may_be_left_out {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(body_may_be_left_out, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod no_input_yet {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(alias = "title_text")]
        title: String,
        #[serde(default)]
        kind: Kind,
        due: Option<jiff::civil::Date>,
        lines: Vec<Line>,
        labels: HashMap<String, String>,
        parent: Option<Box<Body>>,
    }
    #[derive(Deserialize)]
    struct Line {
        sku: uuid::Uuid,
        quantity: u8,
        price: f64,
        gift: Option<bool>,
    }
    #[derive(Deserialize)]
    struct Options {
        notify: Option<bool>,
    }
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Kind {
        #[default]
        Bug,
        Task,
    }
    #[toolroute::handler(no_input_yet, catalog = super::catalog)]
    async fn handler(_: Path<String>, _: Query<Options>, _: Json<Body>) {}
}

mod inside_option {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(inside_option, catalog = super::catalog)]
    async fn handler(_: Option<Json<Body>>) {}
}

mod inside_result {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        q: Option<String>,
    }

    #[toolroute::handler(inside_result, catalog = super::catalog)]
    async fn handler(_: Result<Query<Body>, QueryRejection>) {}
}

mod through_an_alias {
    use super::*;
    type Payload = Json<Body>;
    #[derive(Deserialize)]
    struct Body {
        title: Option<String>,
    }

    #[toolroute::handler(through_an_alias, catalog = super::catalog)]
    async fn handler(_: Payload) {}
}

mod through_a_wrapper {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: Option<String>,
    }

    #[toolroute::handler(through_a_wrapper, catalog = super::catalog)]
    async fn handler(_: Validated<Body>) {}
}

mod in_axum_extras_form {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: Option<String>,
    }

    #[toolroute::handler(in_axum_extras_form, catalog = super::catalog)]
    async fn handler(_: axum_extra::extract::Form<Body>) {}
}

mod misspelt_beside_an_unknown_extractor {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        cursors: Option<String>,
    }

    #[toolroute::handler(misspelt_beside_an_unknown_extractor, catalog = super::catalog)]
    async fn handler(_: Credential, _: Query<Body>) {}
}

mod found_beside_a_made_up_string {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        code: Code,
    }

    #[toolroute::handler(found_beside_a_made_up_string, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod name_and_alias_both_sent {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(alias = "name")]
        title: String,
    }

    #[toolroute::handler(name_and_alias_both_sent, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod found_beside_a_rule_for_the_struct {
    use super::*;
    #[derive(Deserialize)]
    #[serde(try_from = "Range")]
    struct Body;
    #[derive(Deserialize)]
    struct Range {
        from: String,
    }
    impl TryFrom<Range> for Body {
        type Error = bool;
        fn try_from(_: Range) -> Result<Self, bool> {
            Err(false)
        }
    }
    #[toolroute::handler(found_beside_a_rule_for_the_struct, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod input_of_a_multipart_body {
    use super::*;

    #[toolroute::handler(input_of_a_multipart_body, catalog = super::catalog)]
    async fn handler(_: Input<catalog::InputOfAMultipartBody>) {}
}

#[toolroute::handler(shared_route, catalog = self::catalog)]
async fn shared_route(_: Input<catalog::SharedRoute>) {}

toolroute::mounted!(mounted_with_types(Path<u64>), catalog = self::catalog);

mod ignored_in_a_type_that_branches_share {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Target,
    }
    #[derive(Deserialize)]
    #[serde(tag = "kind", rename_all = "lowercase")]
    enum Target {
        A { part: Noted },
        B { part: Renamed },
    }
    #[derive(Deserialize)]
    struct Noted {
        note: Option<String>,
    }
    #[derive(Deserialize)]
    struct Renamed {
        remark: Option<String>,
    }

    #[toolroute::handler(ignored_in_a_type_that_branches_share, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod value_dropped_by_a_flattened_option {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        rest: Option<Rest>,
    }
    #[derive(Deserialize)]
    struct Rest {
        sort: Sort,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Sort {
        Asc,
        Descending,
    }

    #[toolroute::handler(value_dropped_by_a_flattened_option, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod type_dropped_by_a_flattened_option {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        rest: Option<Rest>,
    }
    #[derive(Deserialize)]
    struct Rest {
        page: u32,
    }

    #[toolroute::handler(type_dropped_by_a_flattened_option, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod value_read_as_the_catch_all {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        state: Stage,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Stage {
        Open,
        Done,
        #[serde(other)]
        Unknown,
    }

    #[toolroute::handler(value_read_as_the_catch_all, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod no_body_for_a_result {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }
    #[derive(Deserialize)]
    struct Options {
        notify: bool,
    }

    #[toolroute::handler(no_body_for_a_result, catalog = super::catalog)]
    async fn handler(_: Query<Options>, _: Result<Json<Body>, JsonRejection>) {}
}

mod longer_than_a_fixed_length {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        point: [f64; 2],
    }

    #[toolroute::handler(longer_than_a_fixed_length, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod second_example_refused {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        code: Code,
    }

    #[toolroute::handler(second_example_refused, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod number_under_flatten_in_a_query {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Deserialize)]
    struct Rest {
        page: u32,
    }

    #[toolroute::handler(number_under_flatten_in_a_query, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod integer_read_as_uuid {
    use super::*;

    #[toolroute::handler(integer_read_as_uuid, catalog = super::catalog)]
    async fn handler(_: Path<uuid::Uuid>) {}
}

mod instant_read_as_local_time {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        at: Local,
    }
    #[derive(Deserialize)]
    #[serde(try_from = "String")]
    struct Local;
    impl TryFrom<String> for Local {
        type Error = bool;
        fn try_from(text: String) -> Result<Self, bool> {
            (text.len() == 19).then_some(Self).ok_or(false)
        }
    }

    #[toolroute::handler(instant_read_as_local_time, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod steps_read_as_integer {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        price: i64,
    }

    #[toolroute::handler(steps_read_as_integer, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod number_read_as_enum {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        size: Size,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Size {
        Small,
        Large,
    }

    #[toolroute::handler(number_read_as_enum, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod bound_refused_by_an_untagged_variant {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Target,
    }
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Target {
        Counted { count: u8 },
    }

    #[toolroute::handler(bound_refused_by_an_untagged_variant, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

#[toolroute::handler(multipart_without_a_body, multipart_sent_as_json, catalog = self::catalog)]
async fn upload(_: axum::extract::Multipart) {}

mod half_of_a_flattened_option {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        spot: Option<Spot>,
    }
    #[derive(Deserialize)]
    struct Spot {
        lat: f64,
        lon: f64,
    }

    #[toolroute::handler(half_of_a_flattened_option, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

#[toolroute::handler(generated_struct_in_a_query, catalog = self::catalog)]
async fn generated_struct_in_a_query(_: Query<catalog::GeneratedStructInAQuery>) {}

#[toolroute::handler(generated_struct_in_a_body, catalog = self::catalog)]
async fn generated_struct_in_a_body(_: Json<catalog::GeneratedStructInABody>) {}

#[toolroute::handler(other_header_than_the_typed_one, catalog = self::catalog)]
async fn other_header_than_the_typed_one(_: Option<TypedHeader<Range>>) {}

/// Stands for another crate, whose handler has a state of its own and types that cannot be named.
mod other_crate {
    use super::*;
    mod private {
        #[derive(serde::Deserialize)]
        pub struct Change {
            remark: Option<String>,
        }
    }

    pub async fn change(_: State<u8>, _: Path<u8>, _: Json<private::Change>) {}

    pub async fn show(_: Input<catalog::OtherPathType>) {}
}

toolroute::mounted!(
    mounted_function_with_a_new_struct = other_crate::change,
    catalog = self::catalog
);
toolroute::served!(
    served_with_another_input = other_crate::show,
    catalog = self::catalog
);

mod titled {
    use super::*;
    #[derive(Deserialize)]
    struct Titled {
        title: String,
    }
    #[derive(Deserialize)]
    struct Team {
        team: String,
    }
    #[derive(Deserialize)]
    struct Notify {
        notify: bool,
    }
    #[derive(Deserialize)]
    struct Summary {
        summary: Option<String>,
    }
    #[derive(Deserialize)]
    struct Several {
        summary: Option<String>,
        heading: Option<String>,
    }
    #[derive(Deserialize)]
    struct Identified {
        id: uuid::Uuid,
    }

    #[toolroute::handler(form_with_another_media_type, catalog = super::catalog)]
    async fn form(_: Form<Titled>) {}

    #[toolroute::handler(required_in_another_place, catalog = super::catalog)]
    async fn team(_: Query<Team>) {}

    #[toolroute::handler(renamed_to_something_unlike, catalog = super::catalog)]
    async fn summary(_: Json<Summary>) {}

    #[toolroute::handler(one_of_several_unsent_fields, catalog = super::catalog)]
    async fn several(_: Json<Several>) {}

    #[toolroute::handler(form_without_a_body, catalog = super::catalog)]
    async fn notify(_: Query<Notify>, _: Form<Titled>) {}

    #[toolroute::handler(path_parameter_that_the_route_lacks, catalog = super::catalog)]
    async fn in_path(_: Path<Team>) {}

    #[toolroute::handler(parsed_under_a_safeguard, catalog = super::catalog)]
    async fn identified(_: Json<Identified>) {}
}
