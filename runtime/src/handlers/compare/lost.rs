//! Finds the values that a handler's type accepts, and that still do not arrive.

use toolroute_model::json::JsonType;
use toolroute_model::words;

use super::extractor::Extractor;
use super::report::{Note, Verdict};
use crate::handlers::cases::Case;
use crate::handlers::decode::{Asked, Node, Reading};
use crate::handlers::members::Member;
use crate::handlers::request::Mounted;

/// Whether the type reads `member` in one of the ways that can lose a value.
pub(super) fn may_be_lost(tree: &Node, member: &Member<'_>) -> bool {
    let node = member.at.as_deref().and_then(|at| tree.get(at));
    node.is_some_and(|node| matches!(node.asked(), Asked::List | Asked::Enum(_) | Asked::Any))
}

/// What `extractor` loses of `member`'s value. `tree` must hold the notes of a decoding that passed.
pub(super) fn lost_value(
    mounted: &Mounted,
    (extractor, tree): (&Extractor, &Node),
    member: &Member<'_>,
    case: &Case,
) -> Option<Note> {
    let at = member.at.as_deref().filter(|at| !at.is_empty())?;
    let is_joined = mounted.operation.0.definition().is_in_pairs(member.place)
        && member.json.json_type() == JsonType::Array
        && !member.schema.explodes();
    let note = match tree.get(at)?.asked() {
        Asked::List if is_joined => Some(joined_list(member)),
        Asked::Enum(variants) => caught_by_other(member, variants),
        Asked::Any => {
            let reading = extractor.typed.decoder.reading(tree, at);
            dropped(member, reading, case.is_unbounded)
        }
        _ => None,
    };
    note.map(|note| note.about(extractor.parameter))
}

fn joined_list(member: &Member<'_>) -> Note {
    let path = &member.path;
    let problem = format!(
        "the catalog sends the items of `{path}` as one text, and the handler reads that as one item"
    );
    Note::unchecked(path, problem)
        .help("remove its `explode: false` or its `style`")
        .or_exempt("if the handler splits that item itself")
}

/// The enum accepts a word that is none of its variants, so it has `#[serde(other)]`.
fn caught_by_other(member: &Member<'_>, variants: &[&str]) -> Option<Note> {
    let word = member.json.as_str()?;
    let is_lost = member.is_stated() && !variants.contains(&&*word);
    let (path, value) = (&member.path, member.shown_value());
    let problem = format!(
        "the handler has no variant for {value} in `{path}`, and reads it as its catch-all"
    );
    let help = format!("use {}", words::list(variants, "or"));
    is_lost.then(|| Note::mismatch(path, problem).help(help))
}

/// The finding for a `reading` which says that the type refused the value and went on without it.
pub(super) fn dropped(member: &Member<'_>, reading: Reading, is_unbounded: bool) -> Option<Note> {
    let (verdict, value) = match reading {
        Reading::DroppedType => (Verdict::Mismatch, "a value of this type".to_owned()),
        Reading::DroppedValue if member.is_stated() && !is_unbounded => {
            (Verdict::Mismatch, member.shown_value())
        }
        Reading::DroppedValue => (Verdict::Unchecked, "the value made up".to_owned()),
        _ => return None,
    };
    let path = &member.path;
    let problem = format!("the handler cannot read {value} for `{path}`, and goes on without it");
    let note = Note::new(verdict, path, problem);
    Some(
        note.help("give it the handler's type, with its `format`, `enum` or bounds")
            .remark(
                "serde hides this error in an `Option` under `flatten`, and in an untagged enum",
            ),
    )
}
