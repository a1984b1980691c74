//! What a schema says beside its values: its privacy, its description and its examples.

use toolroute_model::mask::may_be_private;
use toolroute_model::schema::{Schema, Types};

use super::finding::Effect::{Harmless, Widening};
use super::finding::Findings;
use super::keys::review_texts;
use super::keywords;
use super::lone_texts::examples;

pub const NO_LONGER_PRIVATE: &str =
    "is no longer `private`, so it can reach logs and audit records";

/// Compares what a schema says beside its values, in an input and in an output alike.
pub fn annotations(schemas: [&Schema; 2], types: [&Types; 2]) -> Findings {
    let both = [0, 1].map(|side| (schemas[side], types[side]));
    let mut findings = match both.map(|(schema, types)| may_be_private(types, schema)) {
        [true, false] => Findings::one(Widening, NO_LONGER_PRIVATE),
        [false, true] => Findings::one(Harmless, "is now `private`"),
        _ => Findings::default(),
    };
    let descriptions = both.map(|(schema, types)| {
        schema
            .chain(types)
            .find_map(|link| link.description.as_ref())
    });
    findings.extend(Findings::reworded("the description", descriptions));
    let examples = both.map(|(schema, types)| examples(schema.resolve(types)));
    findings.extend(Findings::reworded(
        "`examples`",
        examples.each_ref().map(Option::as_ref),
    ));
    for (index, (name, _)) in keywords::without_a_rule(Schema::any()).iter().enumerate() {
        let texts = both.map(|(schema, types)| {
            let links = schema.chain(types).map(keywords::without_a_rule);
            links.filter_map(|mut own| own[index].1.take()).collect()
        });
        findings.extend(review_texts(name, texts, types));
    }
    findings
}
