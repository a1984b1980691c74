//! What a person does on each piece of advice that is in words, or is about the handler.

#![allow(dead_code)]

use serde::Serialize;
use toolroute::__private::v1::Signature;

use super::pasting::merge;
use crate::handlers::answers::{Book, Envelope};
use crate::handlers::drifts::catalog as drifts;
use crate::handlers::extractors::*;
use crate::handlers::recheck::{Case, parse};

pub(super) struct Step {
    pub operation: &'static str,
    /// Some words of the advice.
    pub words: &'static str,
    /// A merge patch of the operation, in YAML.
    patch: &'static str,
    handler: Option<Signature>,
}

impl Step {
    pub fn apply(&self, mut case: Case) -> Case {
        merge(case.operation(), parse(self.patch));
        if let Some(handler) = self.handler {
            case.signature = Signature {
                route_name: case.name,
                ..handler
            };
        }
        case
    }
}

fn edit(operation: &'static str, words: &'static str, patch: &'static str) -> Step {
    Step {
        operation,
        words,
        patch,
        handler: None,
    }
}

/// A step that compiles `mounted!` with what follows the route's name.
macro_rules! rewrite {
    ($operation:literal, $words:literal, $(with $patch:literal,)? [$($claim:tt)*]) => {{
        mod mended {
            #[allow(unused_imports)]
            use super::*;
            toolroute::catalog!(pub mod catalog = "notes", state = ());
            toolroute::mounted!(get_note $($claim)*, catalog = self::catalog);
        }
        Step {
            handler: Some(<mended::catalog::Scope as mended::catalog::__serving::Handlers>::SIGNATURES[0]),
            ..edit($operation, $words, [$($patch,)? "{}"][0])
        }
    }};
}

#[rustfmt::skip]
pub(super) fn by_hand() -> Vec<Step> {
    vec![
        edit("removed_field", "remove it from the catalog", "input: { note: null }"),
        rewrite!("removed_field", "or add the field", [(Json<Noted>)]),
        edit("ignored_open_object", "remove `additionalProperties`", "input: { labels: { additionalProperties: null } }"),
        edit("one_of_several_unsent_fields", "the fields that the catalog does not send", "input: { title: { wire: heading } }"),
        edit("zero_is_refused", "so that they leave that value out", "input: { page: { minimum: 1 } }"),
        rewrite!("list_in_axums_query", "take axum-extra's", [(axum_extra::extract::Query<Tags<Vec<String>>>)]),
        rewrite!("list_in_axums_query", "add `explode: false`", with "input: { tags: { explode: false } }", [(Query<Tags<String>>)]),
        edit("tagged_branch_refused", "remove that value's branch", "input: { target: { oneOf: [{ type: object, properties: { kind: { const: folder } } }] } }"),
        edit("untagged_branch_refused", "remove that branch", "input: { target: { oneOf: [string] } }"),
        rewrite!("null_refused", "make the field an `Option`", [(Json<Title<Option<String>>>)]),
        edit("too_few_path_parameters", "check that `rest` is", "{ rest: 'GET /issues/{id}', input: { team: null } }"),
        edit("path_parameter_that_the_route_lacks", "check that `rest` is", "{ rest: 'GET /teams/{team}', input: { team: string } }"),
        rewrite!("marked_on_another_function", "check that this is the handler", [(Path<String>)]),
        edit("body_may_be_left_out", "remove that argument's `optional`", "input: { body: { optional: null } }"),
        rewrite!("body_may_be_left_out", "inside an `Option`", [(Option<Json<Title<String>>>)]),
        edit("name_and_alias_both_sent", "only an `alias`", "input: { name: null }"),
        rewrite!("input_of_a_multipart_body", "take axum's `Multipart`", with "unchecked: { file: It is a part. }", [(axum::extract::Multipart)]),
        rewrite!("refused_sibling", "must admit all that this one sends", [(Input<drifts::RefusedSibling>)]),
        rewrite!("generated_struct_in_a_query", "take `Input<", [(Input<drifts::GeneratedStructInAQuery>)]),
        rewrite!("generated_struct_in_a_body", "take `Input<", [(Input<drifts::GeneratedStructInABody>)]),
        rewrite!("served_with_another_input", "take `Input<", [(Input<drifts::ServedWithAnotherInput>)]),
        edit("value_dropped_by_a_flattened_option", "give it the handler's type", "input: { sort: { enum: [asc, descending] } }"),
        edit("value_read_as_the_catch_all", "use `open`", "input: { state: { enum: [open, done] } }"),
        edit("second_example_refused", "remove that value from", "input: { code: { examples: [TR-1] } }"),
        rewrite!("number_under_flatten_in_a_query", "to the outer struct", [(Query<Paged>)]),
        edit("half_of_a_flattened_option", "make them required", "input: { lat: number, lon: number }"),
        rewrite!("half_of_a_flattened_option", "an `Option` in the handler's type", [(Json<Placed>)]),
        edit("parsed_under_a_safeguard", "pin its spelling", "input: { id: { type: string, format: uuid } }"),
        rewrite!("json_value", "read it into a struct", [(Json<Title<String>>)]),
        edit("made_up_string", "give it `examples`", "input: { code: { type: string, examples: [TR-1] } }"),
        edit("rule_for_two_fields", "give the arguments `examples`", "input: { from: { type: string, examples: [Oslo] } }"),
        edit("no_call_can_be_built", "some `examples`", "input: { title: { examples: [ababab] } }"),
        rewrite!("panic", "return an error there", with "input: { code: { type: string, examples: [TR-1] } }", [(Json<Coded>)]),
        edit("joined_list_read_as_one_item", "remove its `explode: false`", "input: { tags: { explode: null } }"),
        edit("raw_body_for_a_struct", "declare its fields", "{ encoding: json, input: { body: null, title: string } }"),
        edit("narrower_integer_in_a_variant", "state its `minimum`", "input: { target: { properties: { count: { type: integer, minimum: 0, maximum: 9 } } } }"),

        rewrite!("unknown_wrapper", "reads it as a", [(Strict<Titled>)]),
        rewrite!("unknown_extractor", "reads it as a", [(of_a_query::Credential)]),
        rewrite!("unknown_reader_of_a_header", "reads that header", [(Result<of_a_header::Credential, ()>)]),
        rewrite!("unknown_extractor", "reads no argument", with "input: null", [(of_nothing::Credential)]),
        rewrite!("wrapper_from_another_crate", "reads it as a", [(Path<String>, Json<Titled>)]),
        rewrite!("wrapper_from_another_crate", "reads no argument", with "input: { title: null }", [(Path<String>)]),
        rewrite!("mounted_without_types", "name the function", [= ping]),
        rewrite!("generic_function", "list the extractors", [(State<()>)]),

        edit("renamed", "rename it to `title`", "output: { properties: { titel: null, title: string } }"),
        edit("removed", "remove it", "output: { properties: { pages: null } }"),
        edit("retyped", "give it the answer's type", "output: { properties: { id: integer } }"),
        edit("now_nullable", "add `nullable: true`", "output: { properties: { shelf: { type: string, nullable: true } } }"),
        edit("now_left_out_if_empty", "add `optional: true`", "output: { properties: { tags: { optional: true } } }"),
        edit("put_in_an_envelope", "move it into an object `data`", "output: { properties: { id: null, data: { type: object, properties: { id: integer } } } }"),
        edit("taken_out_of_an_envelope", "put its members in its place", "output: { properties: { data: null, id: integer, title: string } }"),
        edit("variant_gone", "remove that branch", "output: { oneOf: [Loan] }"),
        edit("values_respelt", "list the answer's values", "output: { enum: [new, used] }"),
        rewrite!("taken_out_of_an_envelope", "if middleware changes the answer", [() -> Json<Envelope<Book>>]),
        rewrite!("opaque", "name its type", [() -> Json<Book>]),
        rewrite!("any_value", "name a type that says more", [() -> Json<Envelope<Book>>]),
        rewrite!("without_a_schema", "put this on each struct", [() -> Json<Plain>]),
    ]
}

async fn ping(_: State<()>) {}

#[derive(Deserialize)]
struct Title<T> {
    title: T,
}

type Titled = Title<String>;

#[derive(Deserialize)]
struct Noted {
    title: String,
    note: Option<String>,
}

#[derive(Deserialize)]
struct Tags<T> {
    tags: Option<T>,
}

#[derive(Deserialize)]
struct Paged {
    page: u32,
}

#[derive(Deserialize)]
struct Placed {
    #[serde(flatten)]
    spot: Option<Spot>,
}

#[derive(Deserialize)]
struct Spot {
    lat: Option<f64>,
    lon: Option<f64>,
}

#[derive(Deserialize)]
struct Coded {
    title: String,
    code: Code,
}

#[derive(Serialize)]
#[rustfmt::skip]
#[derive(schemars::JsonSchema)]
struct Plain {
    id: u64,
    title: String,
}

struct Strict<T>(T);

impl toolroute::handlers::ReadsLike for Strict<Titled> {
    type Extractor = Json<Titled>;
}

mod of_a_query {
    use super::*;

    pub struct Credential;

    #[derive(Deserialize)]
    pub struct Text {
        text: String,
    }

    impl toolroute::handlers::ReadsLike for Credential {
        type Extractor = Query<Text>;
    }
}

mod of_a_header {
    pub struct Credential;

    impl toolroute::handlers::ReadsLike for Credential {
        type Extractor = ();
        const HEADERS: &[&str] = &["Accept-Version"];
    }
}

mod of_nothing {
    pub struct Credential;

    impl toolroute::handlers::ReadsLike for Credential {
        type Extractor = ();
    }
}
