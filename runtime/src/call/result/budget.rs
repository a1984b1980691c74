//! The last step of a result: it makes the body and the note fit the budget together, in a form
//! that the model's host can show.

use axum::http::StatusCode;
use toolroute_model::json::{Json, ObjectWriter, quote};
use toolroute_model::output::{Keep, cut_to};
use toolroute_model::words::pointer_token;

use super::answer::{Content, ToolResult};
use super::content::{Wanted, withheld};
use super::gaps::count;
use super::note::Note;
use crate::call::ledger::Author;
use crate::call::repair::is_past_floats;
use crate::{Operation, Outcome};

/// What `{"_note":…}` and a wrapped body add.
const FRAME_BYTES: usize = 24;
/// However long the note is, the body keeps this much. Only a very small budget is then exceeded.
const LEAST_BODY_BYTES: usize = 256;
const MAX_EXACT_INTEGERS: usize = 1000;

pub(in crate::call) fn fit(result: &mut ToolResult, operation: Operation, wanted: &Wanted) {
    // The ledger's own words stay whole.
    if (result.receipt.as_ref()).is_some_and(|receipt| receipt.author != Author::Api) {
        return;
    }
    let budget = wanted.result_bytes.unwrap_or(usize::MAX);
    describe_bytes(result, operation, wanted);
    if wanted.is_for_models && result.outcome == Outcome::Uncertain {
        say_uncertain(&mut result.content);
    }
    let note_of = |note: Option<&Note>, text: &str| {
        let mut note = note.cloned();
        if wanted.is_for_models || result.structure.is_some() {
            note_integers(&mut note, text, wanted.is_for_models);
        }
        note.iter_mut().for_each(|note| note.shrink(budget / 2));
        let room = budget.saturating_sub(note.as_ref().map_or(0, |note| note.size() + FRAME_BYTES));
        (note, room.max(LEAST_BODY_BYTES.min(budget)))
    };
    let text = match &mut result.content {
        Content::Text(text) => text,
        Content::Media(media) => &mut media.metadata,
    };
    let needs_no_note =
        result.note.is_none() && !wanted.is_for_models && result.structure.is_none();
    if text.len() <= budget && needs_no_note {
        return;
    }
    let mut room = budget;
    if text.len() <= budget {
        let note;
        (note, room) = note_of(result.note.as_deref(), text);
        if text.len() <= room {
            return result.note = note.map(Box::new);
        }
    }
    count(operation, "cut");
    let keep = if result.outcome == Outcome::Completed {
        Keep::Start
    } else {
        Keep::Ends
    };
    // The note describes the cuts, so its size is known only after them. The first try leaves room
    // for an ordinary one, since each reads the whole text, and the room shrinks each time.
    room = room.min((budget - budget / 50).max(LEAST_BODY_BYTES));
    loop {
        let mut shorter = text.clone();
        let Some(cuts) = cut_to(&mut shorter, room, keep) else {
            break;
        };
        let mut note = result.note.as_deref().cloned();
        if !cuts.is_empty() {
            note.get_or_insert_default()
                .record_cuts((operation, result.outcome), cuts);
        }
        let (note, left) = note_of(note.as_ref(), &shorter);
        if shorter.len() <= left {
            *text = shorter;
            return result.note = note.map(Box::new);
        }
        room = left
            .saturating_sub(budget / 100)
            .max(LEAST_BODY_BYTES.min(left))
            .min(room - 1);
    }
    let reason = format!(
        "is larger than the budget of {budget} bytes, and has too many parts to be cut down to it"
    );
    let instead = withheld(
        operation,
        result.outcome,
        result.status.unwrap_or(StatusCode::OK),
        &reason,
    );
    (result.content, result.structure) = (instead.content, instead.structure);
    instead
        .note
        .iter()
        .for_each(|own| result.note_mut().advise(&own.advice));
    result
        .note
        .iter_mut()
        .for_each(|note| note.shrink(budget / 2));
}

/// Agent frameworks throw on audio, or show a file's bytes as base64. So a model is told of them instead.
fn describe_bytes(result: &mut ToolResult, operation: Operation, wanted: &Wanted) {
    let Content::Media(media) = &mut result.content else {
        return;
    };
    let is_too_large = wanted
        .result_bytes
        .is_some_and(|budget| media.bytes.len() / 3 * 4 + media.metadata.len() > budget);
    if media.is_image() || !wanted.is_for_models && !is_too_large {
        return;
    }
    count(operation, "described");
    let (text, advice) = match media.media_type.starts_with("text/") && !media.bytes.contains(&0) {
        true => (
            String::from_utf8_lossy(&media.bytes).into_owned(),
            "The text is not in UTF-8, so some of its characters may be wrong.",
        ),
        false => (
            std::mem::take(&mut media.metadata),
            "The API answered with a file that you cannot be shown. This describes it.",
        ),
    };
    result.content = Content::Text(text);
    result.note_mut().advise(advice);
}

/// Some hosts show only the first item, and an API's error may say "try again".
fn say_uncertain(content: &mut Content) {
    let Content::Text(answer) = content else {
        return;
    };
    let mut object = ObjectWriter::default();
    object.member("outcome", &quote(Outcome::Uncertain.as_str()));
    object.member(
        "message",
        &quote("The call may have taken effect, whatever `answer` says."),
    );
    match Json::parse(answer) {
        Ok(json) => object.member("answer", json.text()),
        Err(_) => object.member("answer", &quote(answer)),
    }
    *answer = object.finish();
}

/// A host in JavaScript rounds a large integer, in a structured result and in the arguments that it sends.
fn note_integers(note: &mut Option<Note>, text: &str, is_for_models: bool) {
    let mut found = Vec::new();
    if text
        .as_bytes()
        .split(|byte| !byte.is_ascii_digit())
        .any(|digits| digits.len() >= 16)
        && let Ok(json) = Json::parse(text)
        && !json.nests_deeper_than(64)
    {
        find_integers(json, &mut String::new(), &mut found);
    }
    if found.is_empty() {
        return;
    }
    let note = note.get_or_insert_default();
    note.exact_integers = found;
    note.advise("Some integers are too large for many programs, and may reach you rounded. Trust only the digits in `exactIntegers`, which may not list them all.");
    if is_for_models {
        note.advise("When you send such an integer, put it in quotes.");
    }
}

fn find_integers(json: Json<'_>, pointer: &mut String, found: &mut Vec<(String, String)>) {
    if is_past_floats(json.text()) {
        return found.push((pointer.clone(), json.text().to_owned()));
    }
    let members = json
        .members()
        .map(|(name, value)| (pointer_token(&name.as_str().unwrap_or_default()), value));
    let items = json
        .items()
        .enumerate()
        .map(|(index, item)| (index.to_string(), item));
    for (step, child) in members.chain(items) {
        if found.len() == MAX_EXACT_INTEGERS {
            return;
        }
        let length = pointer.len();
        pointer.extend(["/", &step]);
        find_integers(child, pointer, found);
        pointer.truncate(length);
    }
}
