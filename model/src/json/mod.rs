//! A view of JSON text that builds no tree.
//!
//! Arguments stay in the buffer that they arrived in. That keeps memory at the
//! size of the request, numbers exact, and repeated keys visible.

mod canonical;
mod literal;
mod outline;
mod parse;
mod scan;
mod view;
mod write;

pub use literal::Literal;
pub use outline::{Children, Outline};
pub use parse::{Malformed, Parser};
pub use scan::nests_deeper_than;
pub use view::{Json, JsonType, SERDE_JSON_PREFIX, is_pointer};
pub use write::{ObjectWriter, lay_out, push_quoted, quote};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_have_one_canonical_form() {
        let spaced = Json::parse(r#" { "b" : [ 1.0 , -0, 1e2 ] , "\u0061" : "\/" } "#).unwrap();
        assert_eq!(spaced.canonical(), r#"{"a":"/","b":[1,0,100]}"#);
    }

    #[test]
    fn a_reserved_key_is_found_in_any_spelling_and_a_value_is_none() {
        for (text, has_one) in [
            (r#"[{"a":{"$serde_json::private::RawValue" :"1"}}]"#, true),
            (r#"{"\u0024serde_json::private::RawValue":"1"}"#, true),
            (r#"{"a":"$serde_json::private::RawValue"}"#, false),
        ] {
            assert_eq!(Json::assume(text).has_reserved_key(), has_one, "{text}");
        }
    }

    #[test]
    fn canonical_integers_keep_every_digit() {
        let large = Json::parse("[9007199254740993.0,9007199254740992]").unwrap();
        assert_eq!(large.canonical(), "[9007199254740993,9007199254740992]");
    }

    #[test]
    fn values_end_where_json_says() {
        let parts = [
            r#""a\\""#,
            r#""]\"}""#,
            r#"{"k":["]",{}]}"#,
            "-1.5e3",
            "null",
            "[ ]",
        ];
        let text = format!("[ {}\n]", parts.join(" ,\t"));
        assert_eq!(
            Json::parse(&text)
                .unwrap()
                .items()
                .map(Json::text)
                .collect::<Vec<_>>(),
            parts
        );
    }

    #[test]
    fn an_outline_finds_the_same_children_as_a_search() {
        let long = format!(
            r#"{{"a]":[{}[]],"b":{{}}}}"#,
            r#""x\"[",[1,{}],"#.repeat(200)
        );
        let text = format!("[{long}, [{long}], 7]");
        let (json, outline) = (Json::assume(&text), Outline::new(Json::assume(&text)));

        let outlined: Vec<_> = outline.items(json).map(Json::text).collect();

        assert_eq!(outlined, [&long, &format!("[{long}]"), "7"]);
    }

    #[test]
    fn the_shortest_value_of_a_depth_has_that_depth() {
        let json = Json::assume("[[[]]]");
        assert!(json.nests_deeper_than(2));
        assert!(!json.nests_deeper_than(3));
    }

    #[test]
    fn brackets_in_strings_are_not_nesting() {
        assert!(!nests_deeper_than(br#"["[[[\"[[", [], []]"#, 2));
        assert!(nests_deeper_than(br#"["\\", [[]]]"#, 2));
    }
}
