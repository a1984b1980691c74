//! Decides what the refusal of one value means, and words it.
//!
//! It is a mismatch when the catalog itself promises the value or its type. When the check made
//! the value up, the handler may only be stricter than the catalog says, and that is unchecked.

use toolroute_model::format::Format;
use toolroute_model::json::JsonType;
use toolroute_model::number::Number;
use toolroute_model::schema::{Kind, Schema};
use toolroute_model::{words, yaml};

use super::advice::paste_entry;
use super::call::SampleCall;
use super::report::Note;
use crate::handlers::cases::is_free_text_under_safeguard;
use crate::handlers::decode::{Asked, Cause, Problem};
use crate::handlers::members::{Member, is_within};

struct Refusal<'a> {
    problem: &'a Problem,
    /// The value that is refused.
    member: &'a Member<'a>,
    /// The value whose type `problem` describes. In a query, that is the list of a refused item.
    described: &'a Member<'a>,
}

pub(super) fn refused_value(
    call: &SampleCall<'_>,
    described: &Member<'_>,
    problem: &Problem,
) -> Note {
    // Outside JSON, a list's items have no spots of their own, so their refusal is noted on the list.
    let mut items = call
        .members
        .iter()
        .filter(|item| item.at.is_none() && item.is_item());
    let item = items.find(|item| is_within(&item.path, &described.path));
    let is_of_type = matches!(
        problem.cause,
        Cause::WrongType | Cause::NoVariant | Cause::RepeatedField(_)
    );
    // An untagged enum does not say which member it refused, but this call changes only one.
    let changed = (call.members.iter())
        .find(|member| {
            member.path == call.case.focus && member.json.json_type() == JsonType::Number
        })
        .filter(|_| problem.is_out_of_range);
    let member = changed
        .or(item.filter(|_| !is_of_type))
        .unwrap_or(described);
    let refusal = Refusal {
        problem,
        member,
        described,
    };
    let is_union = !member
        .schema
        .resolve(call.mounted.operation.0.types())
        .branches()
        .is_empty();
    let definition = call.mounted.operation.0.definition();
    let is_flattened_text = problem.parent == Asked::Map
        && definition.is_in_pairs(member.place)
        && matches!(
            member.json.json_type(),
            JsonType::Number | JsonType::Boolean
        );
    // A rule about several fields may be blamed on the wrong one, and then no other value helps.
    let is_surely_the_cause = problem.cause != Cause::WrongValue
        || problem.wanted.is_found
        || problem.is_out_of_range
        || !problem.parent.fields().is_empty();

    match problem.cause {
        _ if call.case.is_unbounded && is_within(&call.case.focus, &member.path) => {
            refusal.narrower_integer(&call.case.focus)
        }
        Cause::Panic => refusal.panic(),
        _ if member.json.is_null() => refusal.null(),
        _ if is_of_type && item.is_some() && !call.extractor.typed.reads_lists => refusal.list(),
        Cause::RepeatedField(_) => refusal.sent_twice(),
        Cause::WrongType if is_flattened_text => refusal.flattened_text(),
        _ if is_of_type && is_union => refusal.branch(),
        _ if is_of_type || refusal.has_other_format() || refusal.is_number_for_words() => {
            refusal.other_type()
        }
        _ if is_surely_the_cause
            && is_free_text_under_safeguard(definition, &member.path, member.fitting) =>
        {
            refusal.several_spellings()
        }
        _ if member.is_stated() && is_surely_the_cause => refusal.stated_value(),
        _ => refusal.made_up_value(),
    }
}

impl Refusal<'_> {
    /// Adds what the type said, unless that could quote a private value.
    fn with_answer(&self, note: Note) -> Note {
        match self.member.is_private {
            true => note,
            false => note.because(&self.problem.message),
        }
    }

    fn mismatch(&self, text: String) -> Note {
        self.with_answer(Note::mismatch(&self.member.path, text))
    }

    /// Adds the line that has the handler's type, and keeps the argument's place and use.
    fn with_handlers_type(&self, note: Note, verb: &str) -> Note {
        let (written, wanted) = (self.described.schema, &self.problem.wanted);
        if !wanted.is_found || wanted.schema.kind == Kind::Any {
            return note;
        }
        let mut schema = Schema {
            description: written.description.clone(),
            optional: !written.is_required(),
            nullable: written.nullable && wanted.schema.optional,
            private: written.private,
            place: written.place,
            wire: written.wire.clone(),
            ..wanted.schema.clone()
        };
        // A bound of the catalog's that is the tighter one stays.
        let sent = self.described.fitting;
        if sent.kind == Kind::Integer && schema.kind == Kind::Integer {
            let (stated, taken) = (
                sent.integer_range_within_bounds(),
                schema.integer_range_within_bounds(),
            );
            if stated.start() > taken.start() {
                schema.minimum = Some(Number::Integer(*stated.start()));
            }
            if stated.end() < taken.end() {
                schema.maximum = Some(Number::Integer(*stated.end()));
            }
        }
        match schema == *written {
            true => note,
            false => paste_entry(note, verb, &self.described.path, &schema),
        }
    }

    /// Each of these formats has one spelling. So a type that takes one, and refuses another or a number, is another type.
    fn has_other_format(&self) -> bool {
        let is_exact =
            |format| matches!(format, Some(Format::Uuid | Format::Date | Format::DateTime));
        let (sent, wanted) = (self.member.fitting, &self.problem.wanted.schema);
        // A wanted schema has a `pattern` only for a time without an offset.
        (is_exact(sent.format) || matches!(sent.kind, Kind::Integer | Kind::Number | Kind::Boolean))
            && (is_exact(wanted.format) || wanted.pattern.is_some())
            && sent.format != wanted.format
    }

    /// In a query or a form, an enum reads a number as a word that it does not know.
    fn is_number_for_words(&self) -> bool {
        let is_word = |variant: &&str| variant.parse::<f64>().is_err();
        self.member.json.json_type() == JsonType::Number
            && matches!(self.problem.cause, Cause::UnknownVariant(variants) if variants.iter().all(is_word))
    }

    fn narrower_integer(&self, path: &str) -> Note {
        let text = format!("the handler reads `{path}` as a narrower integer than the catalog's");
        let (note, wanted) = (Note::unchecked(path, text), &self.problem.wanted.schema);
        match path == self.member.path && wanted.minimum.or(wanted.maximum).is_some() {
            true => self.with_handlers_type(note, "state its bounds"),
            false => note.help("state its `minimum` and `maximum`"),
        }
    }

    fn several_spellings(&self) -> Note {
        let note = self.mismatch(format!(
            "a safeguard compares `{}` as text, and the handler parses it, so another spelling of one value would get around it",
            self.member.path
        ));
        let note = note.help("pin its spelling with a `format`, an `enum` or a `pattern`");
        (self.with_handlers_type(note, "for the handler's type, write"))
            .or_exempt("if the handler takes only one spelling of each value")
    }

    fn flattened_text(&self) -> Note {
        self.other_type().help(
            "under `flatten`, serde gives a field of a query or a form only text, so move this one to the outer struct",
        )
    }

    fn panic(&self) -> Note {
        let path = &self.member.path;
        Note::unchecked(
            path,
            format!("the handler's `Deserialize` panicked on `{path}`"),
        )
        .help("a REST client can cause the same panic, so return an error there")
    }

    fn null(&self) -> Note {
        let path = &self.member.path;
        let note = self.mismatch(format!(
            "the handler refuses null for `{path}`, which the catalog allows"
        ));
        let schema = Schema {
            nullable: false,
            ..self.member.schema.clone()
        };
        paste_entry(note, "make the field an `Option`, or write", path, &schema)
    }

    fn list(&self) -> Note {
        let path = &self.member.path;
        let text = format!("`{path}` is a list, which axum's `Query` and `Form` cannot read");
        Note::mismatch(path, text)
            .help("take axum-extra's extractor, which reads a `Vec`")
            .help("or add `explode: false`, which sends one text with commas, and split that")
    }

    fn sent_twice(&self) -> Note {
        let path = &self.member.path;
        self.mismatch(format!(
            "the handler reads `{path}` and another argument into one field"
        ))
        .help("remove the argument that is only an `alias`")
    }

    fn branch(&self) -> Note {
        let (path, branch) = (&self.member.path, self.member.fitting);
        let mut shape = noun(branch);
        if !branch.properties.is_empty() {
            shape += &format!(" with {}", words::list(branch.properties.keys(), "and"));
        }
        self.mismatch(format!(
            "the handler refuses the branch of `{path}` that is {shape}"
        ))
        .help("remove that branch from the catalog, or give the handler's enum a variant for it")
    }

    fn other_type(&self) -> Note {
        let (path, sent) = (&self.member.path, noun(self.member.fitting));
        let text =
            format!("the catalog sends `{path}` as {sent}, and the handler reads another type");
        self.with_handlers_type(self.mismatch(text), "write")
    }

    fn stated_value(&self) -> Note {
        let Member {
            path,
            json,
            is_private,
            ..
        } = self.member;
        let value = self.member.shown_value();
        let note = self.mismatch(format!(
            "the handler refuses {value} for `{path}`, which the catalog allows"
        ));
        match self.problem.cause {
            _ if self.member.fitting.constant.is_some() => note.help(
                "remove that value's branch from the catalog, or spell it as the handler does",
            ),
            Cause::UnknownVariant(variants)
                if !self.member.fitting.values.is_empty() && !is_private =>
            {
                self.with_known_values(note, variants)
            }
            _ if json.json_type() == JsonType::Number => self.narrowed(note),
            _ => note.help("remove that value from the catalog"),
        }
    }

    /// Adds the catalog's `enum`, respelt or cut down. The handler's other variants may be left out on purpose.
    fn with_known_values(&self, note: Note, variants: &[&'static str]) -> Note {
        let listed = self.member.fitting.values.iter();
        let words: Vec<_> = listed.filter_map(|value| value.json().as_str()).collect();
        let unlisted = || {
            variants
                .iter()
                .filter(|variant| !words.iter().any(|word| word == *variant))
        };
        let known = words.iter().filter_map(|word| {
            let same = variants.iter().find(|variant| *variant == word);
            same.or_else(|| words::closest(word, unlisted()))
        });
        let known: Vec<_> = known.map(|word| yaml::scalar(word, true)).collect();
        match known.is_empty() {
            true => self.with_handlers_type(note, "write"),
            false => note.paste(
                "list only values that the handler takes",
                &format!("enum: [{}]", known.join(", ")),
            ),
        }
    }

    /// The handler's type may admit the number although a rule of its own refuses it, as `NonZeroU8` does zero.
    fn narrowed(&self, note: Note) -> Note {
        let range = self.problem.wanted.schema.integer_range_within_bounds();
        match self.member.json.text().parse() {
            Ok(integer) if !range.contains(&integer) => {
                self.with_handlers_type(note, "narrow its bounds")
            }
            _ => note.help("narrow its bounds, so that they leave that value out"),
        }
    }

    fn made_up_value(&self) -> Note {
        let (path, wanted) = (&self.member.path, &self.problem.wanted);
        let text = format!(
            "the handler is stricter than the catalog, and refuses the value made up for `{path}`"
        );
        let note = self.with_answer(Note::unchecked(path, text));
        if wanted.schema.format.is_some() || !wanted.schema.values.is_empty() {
            return self.with_handlers_type(note, "write");
        }
        let note = note.help("give it `examples` that the handler accepts");
        match wanted.is_found {
            true => note,
            false => note.remark("until then, a field that the catalog lacks may go unseen"),
        }
    }
}

fn noun(schema: &Schema) -> String {
    match (&schema.kind, schema.format) {
        (Kind::String, Some(format)) => format.describe().0.to_owned(),
        (Kind::Any, _) => "any value".to_owned(),
        (Kind::Bytes, _) => "base64 text".to_owned(),
        (kind @ (Kind::Integer | Kind::Array | Kind::Object), _) => format!("an {}", kind.as_str()),
        (kind, _) => format!("a {}", kind.as_str()),
    }
}
