//! Holds a successful answer to its operation's `output`, more strictly than a real call does.

use toolroute_model::json::Json;
use toolroute_model::output::on_request_members;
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
