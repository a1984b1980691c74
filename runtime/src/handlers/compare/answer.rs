//! Compares an operation's `output` with what its handler returns.

use std::collections::HashSet;

use toolroute_model::output::{Disagreement, compare};
use toolroute_model::schema::Schema;

use super::report::{Note, Verdict};
use crate::generated::operation::Operation;
use crate::handlers::derived::{self, Purpose};
use crate::handlers::record::answer::Answer;
use crate::handlers::record::signature::Handler;

pub(super) fn answer_notes(operation: Operation, handler: &Handler) -> Vec<Note> {
    let Some(output) = &operation.0.definition().output else {
        return Vec::new();
    };
    let name_it = |note: Note, verb: &str| {
        let line = format!("{} -> Json<TYPE>", handler.signature.route_name);
        note.paste(format!("{verb} in the macro that names the route"), &line)
    };
    let Some(found) = handler
        .answer
        .and_then(|answer| disagreements(operation, output, answer))
    else {
        let unchecked =
            |problem: String| Note::new(Verdict::UncheckedAnswer, "output", problem).about_answer();
        return vec![match handler.answer.and_then(|answer| answer.body) {
            Some(body) => {
                let body = body.short();
                let note = unchecked(format!(
                    "the answer is `{body}`, whose schema the check cannot see"
                ));
                let help = match cfg!(feature = "schemars") {
                    true => "put this on each struct and enum in it",
                    false => {
                        "turn on toolroute's feature `schemars`, and put this on each struct and enum in it"
                    }
                };
                note.paste(help, "#[derive(schemars::JsonSchema)]")
            }
            None => name_it(
                unchecked("nothing says what JSON the handler answers".to_owned()),
                "name its type",
            ),
        }];
    };
    let note = |Disagreement { path, problem, fix }| {
        let problem = format!("`{path}` {problem}");
        match fix {
            Some(fix) => name_it(
                Note::mismatch(&path, problem).help(fix),
                "if middleware changes the answer, name the type that is sent",
            ),
            None => name_it(
                Note::new(Verdict::UncheckedAnswer, &path, problem),
                "name a type that says more",
            ),
        }
    };
    found
        .into_iter()
        .map(note)
        .map(Note::about_answer)
        .collect()
}

/// `None` if the answer has no schema.
fn disagreements(
    operation: Operation,
    output: &Schema,
    answer: Answer,
) -> Option<Vec<Disagreement>> {
    let declared = (output, operation.0.types());
    if let Some(described) = answer.generated.map(|describe| describe()) {
        let types = described.types.unwrap_or(operation.0.types());
        return Some(compare(declared, (&[&described.schema], types)));
    }
    let read = derived::read(&[answer.schema?], Purpose::Answer, &HashSet::new());
    Some(compare(declared, (&[read.schemas.first()?], &read.types)))
}
