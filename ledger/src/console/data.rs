//! Shows someone else's text and JSON in a bounded size, with nothing in it that hides from the reader.

use maud::{Markup, html};
use toolroute::__private::ledger::definition_of;
use toolroute::Operation;
use toolroute_model::json::{Json, JsonType};
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::visible;

use crate::record::json::string;

/// A longer text is folded,
const MAX_OPEN: Extent = Extent {
    characters: 1000,
    lines: 16,
};
/// and this much of it stays in view.
const LEAD: Extent = Extent {
    characters: 400,
    lines: 8,
};

/// No script puts more marks on one letter.
const MAX_STACKED: usize = 4;

struct Extent {
    characters: usize,
    lines: usize,
}

/// The page draws line breaks and tabs.
fn is_hidden(character: char) -> bool {
    visible::is_hidden(character) && !matches!(character, '\n' | '\t')
}

/// Whether it is an accent or the like. The standard library tells that only by escaping it, as it
/// does the characters that no font has.
fn is_combining(character: char) -> bool {
    !character.is_ascii() && !character.is_whitespace() && character.escape_debug().len() > 1
}

/// Text, with each hidden character named, and each accent that would climb over other lines. CRLF is a plain line break.
pub(super) fn text(text: &str) -> Markup {
    let (text, mut pieces, mut start, mut stacked) = (text.replace("\r\n", "\n"), Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        stacked = if is_combining(character) {
            stacked + 1
        } else {
            0
        };
        if is_hidden(character) || stacked > MAX_STACKED {
            pieces.push((&text[start..at], u32::from(character)));
            start = at + character.len_utf8();
        }
    }
    html! { bdi.text { @for (plain, named) in pieces { (plain) mark { (format!("U+{named:04X}")) } } (text[start..]) } }
}

/// The same, with the end of a long text behind a fold.
pub(super) fn folded(whole: &str) -> Markup {
    if end_of(whole, &MAX_OPEN) == whole.len() {
        return text(whole);
    }
    let (lead, rest) = whole.split_at(end_of(whole, &LEAD));
    html! {
        (text(lead))
        details {
            summary { "Show " (rest.chars().count()) " more characters" }
            div.scroll tabindex="0" { (text(rest)) }
        }
    }
}

/// The start of a text, for one line of a list.
pub(super) fn brief(whole: &str, characters: usize) -> Markup {
    let end = end_of(
        whole,
        &Extent {
            characters,
            lines: 1,
        },
    );
    html! { (text(&whole[..end])) @if end < whole.len() { "…" } }
}

/// Where the start of `text` that fits `extent` ends. It is never inside a CRLF.
fn end_of(text: &str, extent: &Extent) -> usize {
    let limit = (text.char_indices().nth(extent.characters)).map_or(text.len(), |(at, _)| at);
    let mut breaks = text[..limit].match_indices('\n');
    let end = breaks.nth(extent.lines - 1).map_or(limit, |(at, _)| at);
    end - usize::from(text[..end].ends_with('\r') && text[end..].starts_with('\n'))
}

/// The most data that is shown in one piece. As HTML it can be 25 times as large.
pub(super) const ROOM: usize = 64 * 1024;
/// What each value counts for, beside its text.
const VALUE_BYTES: usize = 16;
/// Where the whole does not fit, each text is cut to this, so that one cannot crowd out the others.
const CUT_TEXT_BYTES: usize = 1024;
/// A list or an object with more entries is folded.
const MAX_OPEN_ENTRIES: usize = 20;
/// Data that would take more lines is put in a box that scrolls.
const MAX_OPEN_LINES: usize = 150;
/// Deeper values are shown as JSON, because each level takes width.
const MAX_DEPTH: usize = 5;

pub(super) struct Shown {
    pub markup: Markup,
    /// How much of [`ROOM`] it takes.
    pub bytes: usize,
    /// Whether something other than a file's content is left out.
    pub is_cut: bool,
    pub has_files: bool,
}

/// A call's arguments in the catalog's order, with each file's size in place of its content.
pub(super) fn arguments(json: &str, operation: Option<Operation>) -> Shown {
    let no_types = Types::default();
    let (types, schema) = match operation.map(definition_of) {
        Some((types, definition)) => (types, &definition.input),
        None => (&no_types, Schema::any()),
    };
    let show = |max_text_bytes| {
        let mut writer = Writer {
            types,
            max_text_bytes,
            room: ROOM,
            lines: 0,
            is_cut: false,
            has_files: false,
        };
        let mut markup = writer.value(Json::assume(json), schema, 0);
        if writer.lines > MAX_OPEN_LINES {
            markup = html! { p.omitted { "This is long. Scroll in it to read it all." } div.scroll tabindex="0" { (markup) } };
        }
        Shown {
            markup,
            bytes: ROOM - writer.room,
            is_cut: writer.is_cut,
            has_files: writer.has_files,
        }
    };
    let whole = show(ROOM);
    if whole.is_cut {
        show(CUT_TEXT_BYTES)
    } else {
        whole
    }
}

pub(super) fn value(json: &serde_json::Value) -> Markup {
    arguments(&json.to_string(), None).markup
}

/// One part of a long text. Parts are numbered from 0, and together they are the whole text.
pub(super) fn part(whole: &str, number: usize) -> Markup {
    let start = |number: usize| whole.floor_char_boundary(number.saturating_mul(ROOM));
    html! { code { (text(&whole[start(number)..start(number.saturating_add(1))])) } }
}

struct Writer<'a> {
    types: &'a Types,
    max_text_bytes: usize,
    room: usize,
    /// About how many lines the values take, while their folds are closed.
    lines: usize,
    is_cut: bool,
    has_files: bool,
}

impl Writer<'_> {
    fn value(&mut self, json: Json<'_>, schema: &Schema, depth: usize) -> Markup {
        self.room = self.room.saturating_sub(VALUE_BYTES);
        let schema = schema.resolve(self.types);
        let is_empty = json.items().next().is_none() && json.members().next().is_none();
        match json.json_type() {
            JsonType::String => self.string(&string(json), schema),
            JsonType::Array if !is_empty && depth < MAX_DEPTH => {
                let items = self.entries(json.items().collect(), |writer, item| {
                    html! { li { (writer.value(item, schema.item_schema(), depth + 1)) } }
                });
                items.within(|items| html! { ul.data { (items) } })
            }
            JsonType::Object if !is_empty && depth < MAX_DEPTH => {
                let named = json.members().map(|(name, value)| (string(name), value));
                let mut members: Vec<_> = named.collect();
                members.sort_by_key(|(name, _)| schema.property_index(name).unwrap_or(usize::MAX));
                let members = self.entries(members, |writer, (name, value)| {
                    let schema = schema.member_schema(&name).unwrap_or(Schema::any());
                    html! { dt { (writer.text(&name)) } dd { (writer.value(value, schema, depth + 1)) } }
                });
                members.within(|members| html! { dl.data { (members) } })
            }
            _ => html! { div.literal { (self.text(json.text())) } },
        }
    }

    fn string(&mut self, content: &str, schema: &Schema) -> Markup {
        // Base64 has no bracket, so such a text is a mask, or the audit's note in a value's place.
        if schema.kind == Kind::Bytes && !content.starts_with('[') {
            self.has_files = true;
            let bytes = content.trim_end_matches('=').len() * 3 / 4;
            return html! { span.tag { "File of " (size(bytes)) } };
        }
        match content {
            "" => html! { div.literal { "\"\"" } },
            _ => self.text(content),
        }
    }

    fn text(&mut self, whole: &str) -> Markup {
        let end = whole.floor_char_boundary(self.room.min(self.max_text_bytes));
        self.room -= end;
        self.lines += (1 + end / 80 + whole[..end].matches('\n').count()).min(16);
        self.is_cut |= end < whole.len();
        html! {
            (folded(&whole[..end]))
            @if end < whole.len() { p.omitted { (size(whole.len() - end)) " more, not shown here" } }
        }
    }

    fn entries<T>(&mut self, all: Vec<T>, show: impl Fn(&mut Self, T) -> Markup) -> Entries {
        let (count, mut shown) = (all.len(), Vec::new());
        for entry in all {
            if self.room == 0 {
                self.is_cut = true;
                break;
            }
            shown.push(show(self, entry));
        }
        Entries { count, shown }
    }
}

/// A list's items or an object's members, as far as there was room.
struct Entries {
    count: usize,
    shown: Vec<Markup>,
}

impl Entries {
    fn within(self, container: impl Fn(Markup) -> Markup) -> Markup {
        let (open, rest) = (self.shown).split_at(self.shown.len().min(MAX_OPEN_ENTRIES));
        let list = |entries: &[Markup]| container(html! { @for entry in entries { (entry) } });
        html! {
            (list(open))
            @if !rest.is_empty() {
                details { summary { "Show " (rest.len()) " more" } div.scroll tabindex="0" { (list(rest)) } }
            }
            @if self.count > self.shown.len() { p.omitted { (self.count - self.shown.len()) " more, not shown here" } }
        }
    }
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn size(bytes: usize) -> String {
    match bytes {
        ..1000 => counted(bytes as u64, "byte"),
        1000..999_500 => format!("{:.0} KB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
