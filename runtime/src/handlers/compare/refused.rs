//! Turns each problem that a type has with a sample call into a finding.

use toolroute_model::schema::{Place, Schema};
use toolroute_model::words;

use super::advice::{paste_entry, suggest_field};
use super::call::SampleCall;
use super::missing::missing_field;
use super::report::Note;
use super::value::refused_value;
use crate::handlers::decode::{Asked, Cause, Problem};
use crate::handlers::members::{Member, is_within};

/// The findings about one call, and the arguments about which the call can show nothing more.
#[derive(Default)]
pub(super) struct Refusals {
    pub notes: Vec<Note>,
    pub spoiled: Vec<String>,
}

pub(super) fn refusals(call: &SampleCall<'_>, problems: &[Problem]) -> Refusals {
    let mut found = Refusals::default();
    for problem in problems {
        let member = call.member_at(&problem.at);
        let Some(note) = note(call, problem, member) else {
            continue;
        };
        if found
            .spoiled
            .iter()
            .any(|path| is_within(&note.argument, path) && *path != note.argument)
        {
            continue;
        }
        // Once an enum's tag is replaced, the members beside it meet another variant.
        let is_tag = matches!(problem.cause, Cause::UnknownVariant(_))
            && (problem.parent == Asked::Any
                || member.is_some_and(|tag| tag.fitting.constant.is_some()));
        if is_tag {
            let parent = call.parent_of(problem).map(|parent| parent.path.clone());
            found.spoiled.push(parent.unwrap_or_default());
        } else if problem.is_mended {
            found.spoiled.push(note.argument.clone());
        }
        found.notes.push(note.about(call.extractor.parameter));
    }
    found
}

/// `None` where the refusal says nothing about the catalog.
fn note(call: &SampleCall<'_>, problem: &Problem, member: Option<&Member<'_>>) -> Option<Note> {
    // The check makes up the ids of the caller's key. They are no arguments, so any that fits will do.
    let is_id = match member {
        Some(member) => member.schema.from.is_some() && problem.cause == Cause::WrongValue,
        None => call.extractor.place == Place::Path && !problem.at.is_empty(),
    };
    Some(match (problem.cause, member) {
        (Cause::MissingField(name), _) => missing_field(call, name, problem),
        _ if is_id && problem.wanted.is_found => return None,
        (Cause::UnknownField, Some(member)) => unknown_field(call, member, problem),
        (_, Some(member)) => refused_value(call, member, problem),
        (_, None) => whole_part(call, problem),
    })
}

fn unknown_field(call: &SampleCall<'_>, member: &Member<'_>, problem: &Problem) -> Note {
    let path = &member.path;
    let text = format!("the handler has no field for `{path}`, and refuses a call that sends it");
    let note = Note::mismatch(path, text).because(&problem.message);
    suggest_field(
        note,
        call.mounted,
        member,
        call.members,
        problem.parent.fields(),
    )
}

fn whole_part(call: &SampleCall<'_>, problem: &Problem) -> Note {
    let place = call.extractor.place;
    if matches!(problem.cause, Cause::WrongValue | Cause::Panic) {
        let text =
            format!("the handler has a rule for the whole {place}, which a made-up call breaks");
        let help = "give the arguments `examples` that it accepts";
        return Note::unchecked("", text)
            .because(&problem.message)
            .help(help);
    }
    let text = format!("the handler refuses the {place} as the catalog sends it");
    let note = Note::mismatch("", text).because(&problem.message);
    if place != Place::Body || problem.wanted.schema == Schema::default() {
        return note;
    }
    let place = Some(Place::Payload);
    let schema = Schema {
        place,
        ..problem.wanted.schema.clone()
    };
    let (definition, plan) = (
        call.mounted.operation.0.definition(),
        &call.mounted.route.0.plan,
    );
    let in_body = (definition.values().zip(&plan.places))
        .filter(|(_, place)| matches!(place, Place::Body | Place::Payload))
        .map(|((name, _), _)| name);
    let verb = match words::list(in_body, "and") {
        names if names.is_empty() => "send the whole body as one argument".to_owned(),
        names => format!("remove {names}, and send the whole body as one argument"),
    };
    paste_entry(note, &verb, "body", &schema)
}
