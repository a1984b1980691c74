//! The one-pass parser of JSON-RPC messages accepts exactly what serde_json does.

use fastrand::Rng;
use serde::de::IgnoredAny;
use toolroute_corpus::count;
use toolroute_model::json::Parser;

const SAMPLES: &[&str] = &[
    r#"{"jsonrpc":"2.0","id":-1.5e+3,"params":{"a":[true,false,null,{},[],[0,{"b\u00e9":"c\n\"d\\"}]]}}"#,
    " [ 10 , 0.25E-2 , \"a text that is longer than a word of eight bytes: é🙂\" ]\r\n\t",
    r#""\ud800""#,
    "0",
];

const PIECES: &[&str] = &[
    "{", "}", "[", "]", ",", ":", "\"", "\\", "\\u", "\\x", "0", "1", "-", "+", ".", "e", " ",
    "\n", "\u{c}", "\0", "\u{1f}", "\u{7f}", "é", "null", "tru", "\"a\":",
];

#[test]
fn the_parser_and_serde_json_agree_on_what_is_json() {
    let (mut rng, mut valid, rounds) = (Rng::with_seed(8), 0, count(20_000, 2_000_000));
    for _ in 0..rounds {
        let mut text = (*rng.choice(SAMPLES).unwrap()).to_owned();
        for _ in 0..rng.u8(..3) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..3));
            text.replace_range(
                start..end,
                if rng.bool() {
                    rng.choice(PIECES).unwrap()
                } else {
                    ""
                },
            );
        }
        let expected = serde_json::from_str::<IgnoredAny>(&text)
            .ok()
            .map(|_| text.trim_ascii());

        let mut whole = Parser::new(&text);
        let as_value = whole.value().ok().filter(|_| whole.finish().is_ok());
        let mut by_member = Parser::new(&text);
        let as_object = by_member
            .object(|_, parser| parser.value().map(drop))
            .and_then(|()| by_member.finish());

        assert_eq!(as_value.map(|json| json.text()), expected, "{text:?}");
        assert_eq!(
            as_object.is_ok(),
            expected.is_some_and(|text| text.starts_with('{')),
            "{text:?}"
        );
        valid += usize::from(expected.is_some());
    }
    assert!((rounds / 4..rounds * 3 / 4).contains(&valid), "{valid}");
}
