//! Checks `contentTypeOf` and `filenameOf`, by which one value describes a part of a multipart body.

use std::collections::HashSet;

use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::part::PartDetail;
use toolroute_model::plan::Plan;
use toolroute_model::schema::{Kind, Place, Types};
use toolroute_model::words;

use super::arguments::Arguments;
use crate::diagnostic::Diagnostics;

pub(super) fn check_part_details(
    types: &Types,
    operation: &OperationDefinition,
    plan: &Plan,
    arguments: &Arguments<'_>,
    diagnostics: &mut Diagnostics,
) {
    let values = || operation.values().zip(&plan.places);
    let parts = || {
        values()
            .filter(|((_, schema), place)| {
                **place == Place::Body && PartDetail::given_by(schema).is_none()
            })
            .map(|((name, schema), _)| schema.wire_name(name))
    };
    let mut given = HashSet::new();
    for ((name, schema), &place) in values() {
        let Some((detail, part)) = PartDetail::given_by(schema) else {
            continue;
        };
        let (key, noun, resolved) = (detail.key(), detail.noun(), schema.resolve(types));
        let is_text = match &schema.fixed {
            Some(fixed) => fixed.json().as_str().is_some(),
            None => resolved.kind == Kind::String || schema.from.is_some(),
        };
        let mut stated = (schema.fixed.iter().chain(&schema.default)).chain(resolved.listed());
        let fault = stated.find_map(|value| detail.check(&value.json().as_str()?).err());
        let (rule, help) =
            if operation.body_encoding() != Encoding::Multipart || place != Place::Body {
                (
                    format!("`{key}` applies in a multipart body, and `{name}` is not in one"),
                    format!("add `encoding: multipart` and remove `in`, or remove `{key}`"),
                )
            } else if schema.content_type_of.is_some() && schema.filename_of.is_some() {
                (
                    "a value gives a media type or a file name, not both".to_owned(),
                    "add a second value".to_owned(),
                )
            } else if !parts().any(|own| own == part) {
                let help = diagnostics.suggest(part, parts());
                (
                    format!("the body has no part called `{}`", words::clip(part)),
                    help.unwrap_or_else(|| {
                        "name an argument of the body, by its `wire` name if it has one".to_owned()
                    }),
                )
            } else if !given.insert((detail, part)) {
                (
                    format!("another value gives the {noun} of `{part}`"),
                    "remove one".to_owned(),
                )
            } else if !is_text {
                (
                    format!("a {noun} is a string, and `{name}` is not"),
                    "write `type: string`".to_owned(),
                )
            } else if let Some(fault) = fault {
                (
                    format!("`{name}` {fault}"),
                    "correct the value that the catalog states".to_owned(),
                )
            } else {
                continue;
            };
        diagnostics.error(
            arguments.key(name, key).unwrap_or(arguments.span(name)),
            rule,
            help,
        );
    }
}
