//! Handlers that the check cannot judge, or that the catalog exempts.
//!
//! Each module is the handler of the operation of that name in catalogs/unchecked.yaml.

#![allow(dead_code)]

use super::extractors::*;

toolroute::catalog!(pub mod catalog = "unchecked", state = ());

pub fn cases() -> Vec<super::recheck::Case> {
    cases_of!(catalog, "unchecked.yaml")
}

/// Each finding: its operation, its argument, and some of its text.
#[rustfmt::skip]
pub const EXPECTED: &[(&str, &str, &str)] = &[
    ("json_value", "title", "in a map or a `Value`"),
    ("query_map", "text", "in a map or a `Value`"),
    ("flattened_map", "color", "in a map or a `Value`"),
    ("value_under_flatten", "data.color", "in a map or a `Value`"),
    ("made_up_string", "code", "`examples`"),
    ("string_read_as_uuid", "id", "id: { type: string, format: uuid }"),
    ("string_read_as_enum", "kind", "enum: [low, high]"),
    ("narrower_integer", "points", "points: { type: integer, minimum: 0, maximum: 255 }"),
    ("panic", "code", "panicked"),
    ("rule_for_a_flattened_struct", "done", "is stricter than the catalog"),
    ("unknown_extractor", "text", "ReadsLike for Credential { type Extractor = (); }"),
    ("raw_body", "title", "only `Bytes` could read"),
    ("header_map", "language", "only `HeaderMap` could read"),
    ("exempt_argument", "tenant", "Middleware reads it."),
    ("exempt_handler", "", "It is a stub for now."),
    ("mounted_without_types", "", "names no types"),
    ("made_up_string_in_a_flattened_option", "owner", "the value made up"),
    ("made_up_string_in_a_flattened_option", "team", "the value made up"),
    ("made_up_string_in_a_flattened_option", "note", "before it shows"),
    ("optional_body_for_a_result", "", "gives the handler an `Err`"),
    ("joined_list_read_as_one_item", "tags", "reads that as one item"),
    ("unknown_reader_of_a_header", "version", r#"for Credential { type Extractor = (); const HEADERS: &[&str] = &["Accept-Version"]; }"#),
    ("unknown_wrapper", "title", "for Strict<Titled> { type Extractor = Json<Titled>; }"),
    ("wrapper_from_another_crate", "title", "wrapper_from_another_crate(Path<String>, Json<Titled>)"),
    ("generic_function", "", "the function is generic"),
    ("raw_body_for_a_struct", "", "does not describe what is inside"),
    ("no_call_can_be_built", "", "could not build a valid call"),
    ("narrower_integer_in_a_variant", "target.count", "a narrower integer"),
    ("rule_for_two_fields", "", "a rule for the whole body"),
];

mod json_value {
    use super::*;

    #[toolroute::handler(json_value, catalog = super::catalog)]
    async fn handler(_: Json<Value>) {}
}

mod query_map {
    use super::*;

    #[toolroute::handler(query_map, catalog = super::catalog)]
    async fn handler(_: Query<HashMap<String, String>>) {}
}

mod flattened_map {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
        #[serde(flatten)]
        rest: HashMap<String, Value>,
    }

    #[toolroute::handler(flattened_map, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod value_under_flatten {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Deserialize)]
    struct Rest {
        data: Value,
    }

    #[toolroute::handler(value_under_flatten, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod made_up_string {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        code: Code,
        title: String,
    }

    #[toolroute::handler(made_up_string, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod string_read_as_uuid {
    use super::*;

    #[toolroute::handler(string_read_as_uuid, catalog = super::catalog)]
    async fn handler(_: Path<uuid::Uuid>) {}
}

mod string_read_as_enum {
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
    }

    #[toolroute::handler(string_read_as_enum, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod narrower_integer {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        points: u8,
    }

    #[toolroute::handler(narrower_integer, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod panic {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
        #[serde(deserialize_with = "unwrap")]
        code: u8,
    }
    fn unwrap<'de, D: Deserializer<'de>>(text: D) -> Result<u8, D::Error> {
        Ok(String::deserialize(text)?.strip_prefix('#').unwrap().len() as u8)
    }
    #[toolroute::handler(panic, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod rule_for_a_flattened_struct {
    use super::*;
    #[derive(Deserialize)]
    #[serde(try_from = "Raw")]
    struct Body;
    #[derive(Deserialize)]
    struct Raw {
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Deserialize)]
    struct Rest {
        done: bool,
    }
    impl TryFrom<Raw> for Body {
        type Error = bool;
        fn try_from(_: Raw) -> Result<Self, bool> {
            Err(false)
        }
    }
    #[toolroute::handler(rule_for_a_flattened_struct, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod unknown_extractor {
    use super::*;

    #[toolroute::handler(unknown_extractor, catalog = super::catalog)]
    async fn handler(_: Credential) {}
}

mod raw_body {

    #[toolroute::handler(raw_body, catalog = super::catalog)]
    async fn handler(_: axum::body::Bytes) {}
}

mod header_map {

    #[toolroute::handler(header_map, catalog = super::catalog)]
    async fn handler(_: axum::http::HeaderMap) {}
}

mod exempt_argument {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(exempt_argument, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod exempt_handler {

    #[toolroute::handler(exempt_handler, catalog = super::catalog)]
    async fn handler() {}
}

toolroute::mounted!(mounted_without_types, catalog = self::catalog);

mod made_up_string_in_a_flattened_option {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        #[serde(flatten)]
        rest: Option<Rest>,
    }
    #[derive(Deserialize)]
    struct Rest {
        owner: uuid::Uuid,
        team: uuid::Uuid,
        note: String,
    }

    #[toolroute::handler(made_up_string_in_a_flattened_option, catalog = super::catalog)]
    async fn handler(_: Json<Body>) {}
}

mod optional_body_for_a_result {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        title: String,
    }

    #[toolroute::handler(optional_body_for_a_result, catalog = super::catalog)]
    async fn handler(_: Result<Json<Body>, JsonRejection>) {}
}

mod joined_list_read_as_one_item {
    use super::*;
    #[derive(Deserialize)]
    struct Body {
        tags: Vec<String>,
    }

    #[toolroute::handler(joined_list_read_as_one_item, catalog = super::catalog)]
    async fn handler(_: axum_extra::extract::Query<Body>) {}
}

#[toolroute::handler(unknown_reader_of_a_header, catalog = self::catalog)]
async fn unknown_reader_of_a_header(_: Result<Credential, ()>) {}

mod titled {
    use super::*;
    #[derive(Deserialize)]
    struct Titled {
        title: String,
    }
    struct Strict<T>(T);
    #[derive(Deserialize)]
    struct Aimed {
        target: Target,
    }
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Target {
        Counted { count: u8 },
    }

    async fn strict(_: Strict<Titled>) {}

    /// `Box` stands for another crate's extractor.
    async fn boxed(_: Path<String>, _: Box<Titled>) {}

    toolroute::mounted!(
        unknown_wrapper = strict,
        wrapper_from_another_crate = boxed,
        catalog = super::catalog
    );

    #[toolroute::handler(generic_function, catalog = super::catalog)]
    #[allow(clippy::extra_unused_lifetimes)]
    async fn generic<'a>(_: State<()>) {}

    #[toolroute::handler(raw_body_for_a_struct, no_call_can_be_built, catalog = super::catalog)]
    async fn titled(_: Json<Titled>) {}

    #[toolroute::handler(narrower_integer_in_a_variant, catalog = super::catalog)]
    async fn aimed(_: Json<Aimed>) {}
}

mod rule_for_two_fields {
    use super::*;
    #[derive(Deserialize)]
    #[serde(try_from = "Ends")]
    struct Journey;
    #[derive(Deserialize)]
    struct Ends {
        from: String,
        to: String,
    }
    impl TryFrom<Ends> for Journey {
        type Error = &'static str;
        fn try_from(ends: Ends) -> Result<Self, Self::Error> {
            (ends.from != ends.to)
                .then_some(Self)
                .ok_or("it goes nowhere")
        }
    }
    #[toolroute::handler(rule_for_two_fields, catalog = super::catalog)]
    async fn handler(_: Json<Journey>) {}
}
