//! Holds a successful answer to its operation's `output`, more strictly than a real call does,
//! and finds the members that no answer had.

use toolroute_model::json::Json;
use toolroute_model::output::on_request_members;
use toolroute_model::schema::{Schema, Types};
use toolroute_model::validate::validate_untrusted;
use toolroute_model::words;

use super::findings::excerpt;
use crate::Operation;
use crate::call::include::Included;
use crate::call::{Answer, Content, Structure};

/// Every member that `operation` shows on request, so that each is checked.
pub(super) fn everything_on_request(operation: Operation) -> Included {
    let outputs = operation.0.definition().output.iter();
    let members = outputs.flat_map(|output| on_request_members(operation.0.types(), output));
    Included(members.flat_map(|member| member.properties).collect())
}

/// A real call only drops a value of the wrong type. This also wants each required member, and each bound and listed value.
pub(super) fn check_output(operation: Operation, answer: &Answer) -> Result<(), String> {
    let (Some(output), Answer::Result(result)) = (&operation.0.definition().output, answer) else {
        return Ok(());
    };
    let (Some(structure), Content::Text(text)) = (result.structure, &result.content) else {
        return Ok(());
    };
    let note = result.note.as_deref().cloned().unwrap_or_default();
    let fault = if matches!(structure, Structure::Empty) {
        format!("it has no body of that type: {}", excerpt(text))
    } else if !note.left_out.is_empty() {
        format!(
            "there is a value of another type at {}",
            words::list(&note.left_out, "and")
        )
    } else {
        match validate_untrusted(operation.0.types(), output, Json::assume(text)) {
            Err(violations) if note.cut.is_empty() => {
                Vec::from_iter(violations.iter().map(ToString::to_string)).join("; ")
            }
            _ => return Ok(()),
        }
    };
    Err(format!("the API's answer does not fit `output`: {fault}"))
}

/// The JSON that a success of an operation with `output` showed.
pub(super) fn shown(answer: &Answer) -> Option<&str> {
    match answer {
        Answer::Result(result) => match (result.structure?, &result.content) {
            (Structure::Members | Structure::Wrapped, Content::Text(text)) => Some(text),
            _ => None,
        },
        _ => None,
    }
}

/// Each member of `operation`'s `output` that none of `answers` has, without those inside it.
pub(super) fn unseen_members(operation: Operation, answers: &[String]) -> Vec<String> {
    let values = answers.iter().filter_map(|text| Json::parse(text).ok());
    let mut unseen = Vec::new();
    if let Some(output) = &operation.0.definition().output {
        let values = Vec::from_iter(values);
        add_unseen(operation.0.types(), output, &values, "output", &mut unseen);
    }
    unseen
}

fn add_unseen(
    types: &Types,
    schema: &Schema,
    values: &[Json<'_>],
    path: &str,
    unseen: &mut Vec<String>,
) {
    for branch in schema.alternatives(types) {
        for (name, member) in &branch.properties {
            let members = values.iter().flat_map(|value| value.members());
            let named = members.filter(|(key, _)| key.as_str().is_some_and(|key| key == *name));
            let (inner, path) = (
                Vec::from_iter(named.map(|(_, own)| own)),
                format!("{path}.{name}"),
            );
            if !inner.is_empty() {
                add_unseen(types, member, &inner, &path, unseen);
            } else if !unseen.contains(&path) {
                unseen.push(path);
            }
        }
        if let Some(item) = branch.items.as_deref().filter(|_| !values.is_empty()) {
            let items = Vec::from_iter(values.iter().flat_map(|value| value.items()));
            add_unseen(types, item, &items, &format!("{path}[]"), unseen);
        }
    }
}
