//! Words the finding for a field that the handler requires, and that a call did not send.

use toolroute_model::schema::{Place, Schema};
use toolroute_model::words;

use super::advice::paste_entry;
use super::call::SampleCall;
use super::report::{Note, Unmatched};
use crate::handlers::decode::{Problem, Step};
use crate::handlers::members::join;

pub(super) fn missing_field(call: &SampleCall<'_>, field: &str, problem: &Problem) -> Note {
    let place = call.extractor.place;
    if place == Place::Path {
        return missing_parameter(call, field, problem);
    }
    let parent = call.parent_of(problem);
    let inner = parent.and_then(|parent| {
        let schema = parent.fitting.properties.get(field)?;
        Some((join(&parent.path, field), schema, place))
    });
    // An object that is spread over the query stands beside the other arguments, and not around them.
    let parent = parent
        .filter(|_| place == Place::Body)
        .map(|parent| parent.path.as_str());
    let (input, plan) = (
        &call.mounted.operation.0.definition().input,
        &call.mounted.route.0.plan,
    );
    let arguments = (input.properties.iter().zip(&plan.places))
        .filter(|((name, schema), _)| parent.is_none() && schema.wire_name(name) == field)
        .map(|((name, schema), &sent_in)| (name.clone(), schema, sent_in));
    let declared = inner
        .into_iter()
        .chain(arguments)
        .max_by_key(|(.., sent_in)| *sent_in == place);

    let Some((path, written, sent_in)) = declared else {
        let path = join(parent.unwrap_or_default(), field);
        let text =
            format!("the handler requires `{path}` in the {place}, and the catalog lacks it");
        let mut note = Note::mismatch(&path, text);
        if let Some(near) = words::closest(field, call.spare_names(problem)) {
            note = note.help(format!(
                "the catalog sends `{near}`; is that the same field?"
            ));
        }
        let mut schema = problem.wanted.schema.clone();
        schema.place = (parent.is_none() && place != plan.usual_place).then_some(place);
        let mut note = paste_entry(note, "add", &path, &schema);
        note.unsent_field = Some(Unmatched {
            path,
            object: parent.map(str::to_owned),
            wire_name: field.to_owned(),
            place,
            schema,
        });
        return note;
    };
    let mut schema = written.clone();
    let is_null = (call.members.iter()).any(|member| member.path == path && member.json.is_null());
    let text = if sent_in != place {
        schema.place = Some(place);
        format!(
            "the handler requires `{path}` in the {place}, and the catalog sends it in the {sent_in}"
        )
    } else if is_null {
        schema.nullable = false;
        format!(
            "the handler requires `{path}`, and the catalog allows null, which is sent as nothing"
        )
    } else {
        schema.optional = false;
        format!("the handler requires `{path}`, and the catalog lets it be left out")
    };
    paste_entry(Note::mismatch(&path, text), "write", &path, &schema)
}

fn missing_parameter(call: &SampleCall<'_>, field: &str, problem: &Problem) -> Note {
    let has = match &call.mounted.parameters[..] {
        [] => "none".to_owned(),
        names => words::list(names, "and"),
    };
    let text =
        format!("the handler requires the path parameter `{field}`, and the route has {has}");
    let note = Note::mismatch(field, text);
    let spare = call
        .spare_names(problem)
        .first()
        .map(|&name| Step::Member(name.to_owned()));
    let Some(member) = spare.and_then(|step| call.member_at(&[step])) else {
        return note.help("check that `rest` is this handler's whole route");
    };
    if call.mounted.has_router {
        return note.help("give the field and the router's parameter the same name");
    }
    let (place, wire) = (Some(Place::Path), Some(field.to_owned()));
    let schema = Schema {
        place,
        wire,
        ..member.schema.clone()
    };
    let note = note.remark("this test has no router, so it takes the names from the catalog");
    let help = format!("if the router calls it `{field}`, write");
    paste_entry(note, &help, &member.path, &schema)
}
