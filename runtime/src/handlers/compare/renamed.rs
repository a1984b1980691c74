//! Makes one finding of the two that a renamed required field causes: the handler lacks the old
//! name, and the catalog lacks the new one.

use toolroute_model::schema::Schema;
use toolroute_model::words;

use super::advice::{paste_entry, send_as};
use super::report::{Note, Unmatched};

pub(super) fn merge_renamed_fields(notes: &mut Vec<Note>) {
    while let Some((argument, field, merged)) = find_renamed_field(notes) {
        notes[argument] = merged;
        notes.remove(field);
    }
}

/// The positions of the notes on the argument and on the field, and the note that replaces both.
fn find_renamed_field(notes: &[Note]) -> Option<(usize, usize, Note)> {
    let fields = || {
        (notes.iter().enumerate())
            .filter_map(|(index, note)| Some((index, note.unsent_field.as_ref()?)))
    };
    fields().find_map(|(field_index, field)| {
        let arguments: Vec<_> = (notes.iter().enumerate())
            .filter_map(|(index, note)| Some((index, note.unread_argument.as_ref()?)))
            .filter(|(_, argument)| argument.is_beside(field))
            .collect();
        let names = arguments.iter().map(|(_, argument)| &argument.wire_name);
        let near = words::closest(&field.wire_name, names);
        // Unlike names are paired only where there is no other choice.
        let is_only_pair = arguments.len() == 1
            && fields().filter(|(_, other)| other.is_beside(field)).count() == 1;
        let &(argument_index, argument) = (arguments.iter())
            .find(|(_, argument)| is_only_pair || Some(&argument.wire_name) == near)?;
        let mut merged = renamed_field(argument, field);
        merged.extractor = notes[field_index].extractor;
        Some((argument_index, field_index, merged))
    })
}

fn renamed_field(argument: &Unmatched, field: &Unmatched) -> Note {
    let (old, new, place) = (&argument.path, &field.path, field.place);
    let problem = format!(
        "the handler requires `{new}` in the {place}, and has no field for `{old}`, which the catalog sends"
    );
    let required = Schema {
        optional: false,
        ..argument.schema.clone()
    };
    let note = send_as(
        Note::mismatch(old, problem),
        "if the field was renamed, write",
        argument.object.as_deref(),
        required,
        &field.wire_name,
    );
    let help = format!("if `{new}` is another value, remove `{old}` and add");
    paste_entry(note, &help, new, &field.schema)
}
