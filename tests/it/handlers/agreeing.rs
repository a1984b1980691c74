//! Handlers that agree with the catalog, in each way that serde and axum allow.
//!
//! Each module is the handler of the operation of that name in catalogs/agreeing.yaml.

#![allow(dead_code)]

use super::extractors::*;

toolroute::catalog!(pub mod catalog = "agreeing", state = ());

mod plain {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
        done: bool,
        price: f64,
        count: i64,
    }

    #[toolroute::handler(plain, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod no_arguments {
    use super::*;

    #[toolroute::handler(no_arguments, catalog = super::catalog)]
    async fn handler(_: State<()>, _: Credential) {}
}

mod fewer_fields {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: Option<String>,
        note: Option<String>,
        #[serde(default)]
        points: u8,
    }

    #[toolroute::handler(fewer_fields, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod no_input_and_optional_fields {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        text: Option<String>,
    }

    #[toolroute::handler(no_input_and_optional_fields, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod rename {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(rename = "type")]
        kind: String,
    }

    #[toolroute::handler(rename, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod rename_all {
    use super::*;
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Body {
        due_date: String,
        start_date: String,
    }

    #[toolroute::handler(rename_all, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod alias {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(alias = "name")]
        title: String,
    }

    #[toolroute::handler(alias, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod alias_under_flatten {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Deserialize)]
    struct Rest {
        #[serde(alias = "name")]
        title: String,
    }

    #[toolroute::handler(alias_under_flatten, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod default_in_the_struct {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        done: bool,
    }

    #[toolroute::handler(default_in_the_struct, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod default_in_the_catalog {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        limit: u8,
    }

    #[toolroute::handler(default_in_the_catalog, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod nullable {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        note: Option<Option<String>>,
        owner: Option<String>,
    }

    #[toolroute::handler(nullable, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod fewer_enum_values {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        kind: Kind,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Kind {
        Low,
        Normal,
        High,
    }

    #[toolroute::handler(fewer_enum_values, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod enum_read_as_string {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        kind: String,
    }

    #[toolroute::handler(enum_read_as_string, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod internally_tagged {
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

    #[toolroute::handler(internally_tagged, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod adjacently_tagged {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Kind,
    }
    #[derive(Deserialize)]
    #[serde(tag = "kind", content = "value")]
    enum Kind {
        Id(i64),
        Named { name: String },
    }

    #[toolroute::handler(adjacently_tagged, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod externally_tagged {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Kind,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Kind {
        Folder { name: String },
        Trash,
    }

    #[toolroute::handler(externally_tagged, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod tagged_body_with_flat_arguments {
    use super::*;
    #[derive(Deserialize)]
    #[serde(tag = "kind", rename_all = "lowercase")]
    enum Kind {
        Folder { name: Option<String> },
        Forward { to: Option<String> },
    }

    #[toolroute::handler(tagged_body_with_flat_arguments, catalog = super::catalog)]
    async fn handler(_: Json<Kind>) {}
}

mod untagged {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Kind,
    }
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Kind {
        Id(i64),
        One(String),
        Many(Vec<String>),
    }

    #[toolroute::handler(untagged, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod untagged_variants_that_overlap {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        at: Kind,
    }
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Kind {
        Exact { city: String, street: String },
        Rough { city: String },
    }

    #[toolroute::handler(untagged_variants_that_overlap, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod newtypes {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: Title,
    }
    #[derive(Deserialize)]
    struct Id(i64);
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Title(String);
    #[toolroute::handler(newtypes, catalog = super::catalog)]
    async fn handler(_: Path<Id>, _: Json<Body>) {}
}

mod uuids {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        parent: uuid::Uuid,
    }

    #[toolroute::handler(uuids, catalog = super::catalog)]
    async fn handler(_: Path<uuid::Uuid>, _: Json<Body>) {}
}

mod dates {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        day: jiff::civil::Date,
        at: jiff::Timestamp,
    }

    #[toolroute::handler(dates, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod deserialize_with {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(deserialize_with = "split")]
        tags: Vec<String>,
    }
    fn split<'de, D: Deserializer<'de>>(text: D) -> Result<Vec<String>, D::Error> {
        Ok(<&str>::deserialize(text)?
            .split(',')
            .map(String::from)
            .collect())
    }
    #[toolroute::handler(deserialize_with, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod strict_type_with_an_example {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        code: Code,
    }

    #[toolroute::handler(strict_type_with_an_example, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod strict_type_with_a_pattern {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        code: Code,
    }

    #[toolroute::handler(strict_type_with_a_pattern, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod flatten {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Deserialize)]
    struct Rest {
        cursor: Option<String>,
        owner: Owner,
    }
    #[derive(Deserialize)]
    struct Owner {
        name: String,
    }

    #[toolroute::handler(flatten, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod flatten_in_the_query {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        text: Option<String>,
        #[serde(flatten)]
        page: Page,
    }
    #[derive(Deserialize)]
    struct Page {
        cursor: Option<String>,
    }

    #[toolroute::handler(flatten_in_the_query, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod unknown_fields_denied {
    use super::*;
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        title: String,
        note: Option<String>,
    }

    #[toolroute::handler(unknown_fields_denied, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod maps {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        labels: HashMap<String, String>,
        data: Value,
    }

    #[toolroute::handler(maps, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod any_value {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        data: Value,
        raw: Box<serde_json::value::RawValue>,
        title: String,
    }

    #[toolroute::handler(any_value, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod recursive {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        filter: Filter,
    }
    #[derive(Deserialize)]
    struct Filter {
        text: Option<String>,
        #[serde(default)]
        any: Vec<Filter>,
    }

    #[toolroute::handler(recursive, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod bounded_integers {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        points: u8,
        id: u64,
        big: u64,
    }

    #[toolroute::handler(bounded_integers, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod path_by_position {
    use super::*;

    #[toolroute::handler(path_by_position, catalog = super::catalog)]
    async fn handler(_: Path<(String, i64)>) {}
}

mod path_by_name {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        id: i64,
        team: String,
    }

    #[toolroute::handler(path_by_name, catalog = super::catalog)]
    async fn handler(_: Path<Body>) {}
}

mod path_enum {
    use super::*;
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Kind {
        Low,
        High,
    }

    #[toolroute::handler(path_enum, catalog = super::catalog)]
    async fn handler(_: Path<Kind>) {}
}

mod two_queries {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        text: Option<String>,
    }
    #[derive(Deserialize)]
    struct Page {
        cursor: Option<String>,
    }

    #[toolroute::handler(two_queries, catalog = super::catalog)]
    async fn handler(_: Query<Body>, _: Query<Page>) {}
}

mod object_spread_over_the_query {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        cursor: Option<String>,
        size: u8,
    }

    #[toolroute::handler(object_spread_over_the_query, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod deep_object {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(rename = "filter[owner]")]
        owner: String,
    }

    #[toolroute::handler(deep_object, catalog = super::catalog)]
    async fn handler(_: Query<Body>) {}
}

mod form {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
        done: bool,
    }

    #[toolroute::handler(form, catalog = super::catalog)]
    async fn handler(_: Form<Body>) {}
}

mod form_on_a_get {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(form_on_a_get, catalog = super::catalog)]
    async fn handler(_: Form<Body>) {}
}

mod lists_in_axum_extras_query {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        ids: Vec<i64>,
    }

    #[toolroute::handler(lists_in_axum_extras_query, catalog = super::catalog)]
    async fn handler(_: axum_extra::extract::Query<Body>) {}
}

mod lists_in_axum_extras_form {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        tags: Vec<String>,
    }

    #[toolroute::handler(lists_in_axum_extras_form, catalog = super::catalog)]
    async fn handler(_: axum_extra::extract::Form<Body>) {}
}

mod payload {
    use super::*;

    #[toolroute::handler(payload, catalog = super::catalog)]
    async fn handler(_: Json<Vec<i64>>) {}
}

mod optional_payload {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(optional_payload, catalog = super::catalog)]
    async fn handler(_: Option<Json<Body>>) {}
}

mod inside_result {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(inside_result, catalog = super::catalog)]
    async fn handler(_: Result<Json<Body>, JsonRejection>) {}
}

mod wrapper {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(wrapper, catalog = super::catalog)]
    async fn handler(_: Validated<Body>) {}
}

mod merge_patch {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: Option<String>,
    }

    #[toolroute::handler(merge_patch, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod operation_key {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(operation_key, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod own_input {
    use super::*;

    #[toolroute::handler(own_input, catalog = super::catalog)]
    async fn handler(_: Path<String>, _: Input<catalog::OwnInput>) {}
}

mod generated_struct_as_json {
    use super::*;

    #[toolroute::handler(generated_struct_as_json, catalog = super::catalog)]
    async fn handler(_: Json<catalog::GeneratedStructAsJson>) {}
}

#[toolroute::handler(shared_route, catalog = self::catalog)]
async fn shared_route(_: Input<catalog::SharedRoute>) {}

toolroute::mounted!(mounted_with_types(Path<i64>), catalog = self::catalog);

mod types_named_on_the_handler {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }
    #[toolroute::handler(types_named_on_the_handler(Json<Body>), catalog = super::catalog)]
    async fn handler(#[cfg(any())] _: NoSuchType, _: axum::body::Bytes) {}
}

mod catch_all_beside_each_value {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        state: Stage,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Stage {
        Open,
        #[serde(alias = "closed")]
        Done,
        #[serde(other)]
        Unknown,
    }

    #[toolroute::handler(catch_all_beside_each_value, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod flattened_option {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        rest: Option<Rest>,
    }
    #[derive(Deserialize)]
    struct Rest {
        sort: Sort,
        page: u8,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Sort {
        Asc,
        Desc,
    }

    #[toolroute::handler(flattened_option, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

#[toolroute::handler(typed_header, catalog = self::catalog)]
async fn typed_header(_: Option<TypedHeader<Range>>) {}

#[toolroute::handler(optional_multipart, catalog = self::catalog)]
async fn optional_multipart(_: Option<axum::extract::Multipart>) {}

#[toolroute::handler(wildcard, catalog = self::catalog)]
async fn wildcard(_: Path<(String, std::path::PathBuf)>) {}

#[toolroute::handler(generated_struct_as_the_whole_body, catalog = self::catalog)]
async fn generated_struct_as_the_whole_body(_: Json<catalog::GeneratedStructAsTheWholeBody>) {}

mod union_read_as_one_struct {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        target: Target,
    }
    #[derive(Deserialize)]
    struct Target {
        kind: String,
        to: String,
    }

    #[toolroute::handler(union_read_as_one_struct, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

pub fn cases() -> Vec<super::recheck::Case> {
    cases_of!(catalog, "agreeing.yaml")
}
