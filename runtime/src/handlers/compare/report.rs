//! Collects the findings about one handler, each once, and applies the catalog's exemptions.

use std::collections::{HashMap, HashSet};

use toolroute_model::schema::{Place, Schema};
use toolroute_model::yaml;

use crate::generated::operation::Operation;
use crate::handlers::findings::Finding;
use crate::handlers::members::{ancestors, is_within};
use crate::handlers::record::parameter::{Parameter, Reads};
use crate::handlers::record::signature::Handler;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Mismatch,
    Unchecked,
    UncheckedAnswer,
}

/// A finding, before it is given its operation and its handler.
pub(super) struct Note {
    pub verdict: Verdict,
    /// Empty where the note is about the whole handler.
    pub argument: String,
    problem: String,
    pub extractor: Option<Parameter>,
    is_about_answer: bool,
    lines: Vec<String>,
    /// Present if the note is about an argument for which the handler has no field.
    pub unread_argument: Option<Unmatched>,
    /// Present if the note is about a required field that the catalog lacks.
    pub unsent_field: Option<Unmatched>,
}

/// A name that only the catalog has, or only the handler.
pub(super) struct Unmatched {
    pub path: String,
    /// The path of the object that holds it. `None` at the top of a request.
    pub object: Option<String>,
    pub wire_name: String,
    pub place: Place,
    pub schema: Schema,
}

impl Unmatched {
    pub fn is_beside(&self, other: &Self) -> bool {
        self.place == other.place && self.object == other.object
    }
}

impl Note {
    pub fn new(verdict: Verdict, argument: &str, problem: impl Into<String>) -> Self {
        Self {
            verdict,
            argument: argument.to_owned(),
            problem: problem.into(),
            extractor: None,
            is_about_answer: false,
            lines: Vec::new(),
            unread_argument: None,
            unsent_field: None,
        }
    }

    pub fn mismatch(argument: &str, problem: impl Into<String>) -> Self {
        Self::new(Verdict::Mismatch, argument, problem)
    }

    pub fn unchecked(argument: &str, problem: impl Into<String>) -> Self {
        Self::new(Verdict::Unchecked, argument, problem)
    }

    /// Names the one extractor that the note is about.
    pub fn about(mut self, extractor: Parameter) -> Self {
        self.extractor = Some(extractor);
        self
    }

    pub fn about_answer(mut self) -> Self {
        self.is_about_answer = true;
        self
    }

    /// Adds what the handler's type said.
    pub fn because(mut self, answer: &str) -> Self {
        self.lines.push(format!("it says: {answer}"));
        self
    }

    /// Adds what explains the finding, and asks for nothing.
    pub fn remark(mut self, remark: &str) -> Self {
        self.lines.push(format!("note: {remark}"));
        self
    }

    pub fn help(mut self, help: impl AsRef<str>) -> Self {
        self.lines.push(format!("help: {}", help.as_ref()));
        self
    }

    /// Adds advice that ends in lines to paste.
    pub fn paste(self, help: impl AsRef<str>, text: &str) -> Self {
        self.help(format!(
            "{}:\n    {}",
            help.as_ref(),
            text.replace('\n', "\n    ")
        ))
    }

    /// Offers the exemption of this note's argument, or of the handler.
    pub fn or_exempt(self, condition: &str) -> Self {
        let line = match self.argument.as_str() {
            "" | "*" => "unchecked: REASON".to_owned(),
            argument => format!("unchecked: {{ {}: REASON }}", yaml::scalar(argument, true)),
        };
        self.help(format!("{condition}, add `{line}` to the operation"))
    }
}

pub(super) struct Report<'a> {
    operation: Operation,
    handler: &'a Handler,
    pub notes: Vec<Note>,
    /// The problems that have been added, by argument.
    added: HashMap<String, HashSet<String>>,
    has_mismatch: bool,
}

impl<'a> Report<'a> {
    pub fn new(operation: Operation, handler: &'a Handler) -> Self {
        Self {
            operation,
            handler,
            notes: Vec::new(),
            added: HashMap::new(),
            has_mismatch: false,
        }
    }

    pub fn add(&mut self, note: Note) {
        let exempted = &self.operation.0.definition().unchecked_arguments;
        let is_exempt = exempted.keys().any(|path| is_within(&note.argument, path));
        if !is_exempt
            && (self.added.entry(note.argument.clone()).or_default()).insert(note.problem.clone())
        {
            self.has_mismatch |= note.verdict == Verdict::Mismatch;
            self.notes.push(note);
        }
    }

    /// Whether there is a finding about `path`, or about something that holds it.
    pub fn covers(&self, path: &str) -> bool {
        ancestors(path).any(|own| self.added.contains_key(own))
    }

    pub fn has_mismatch(&self) -> bool {
        self.has_mismatch
    }

    pub fn finish(self) -> Vec<(Verdict, Finding)> {
        let definition = self.operation.0.definition();
        let finding = |argument: &str, message: String, is_exemption: bool| Finding {
            operation: self.operation.name(),
            argument: (!argument.is_empty()).then(|| argument.to_owned()),
            message,
            is_exemption,
        };
        let found = self.notes.iter().map(|note| {
            let lines = [note.problem.clone(), self.handler_line(note)];
            let message = [&lines[..], &note.lines].concat().join("\n");
            (note.verdict, finding(&note.argument, message, false))
        });
        let handler = (definition.unchecked.iter()).map(|reason| {
            finding(
                "",
                format!("the catalog exempts its handler: {reason}"),
                true,
            )
        });
        let arguments = (definition.unchecked_arguments.iter()).map(|(path, reason)| {
            finding(
                path,
                format!("the catalog exempts `{path}`: {reason}"),
                true,
            )
        });
        let exemptions = handler
            .chain(arguments)
            .map(|finding| (Verdict::Unchecked, finding));
        found.chain(exemptions).collect()
    }

    fn handler_line(&self, note: &Note) -> String {
        let place = format!("handler: {}", self.handler.place());
        if note.is_about_answer {
            let answer = self.handler.answer.map(|own| own.type_name.short());
            return match answer.filter(|name| !name.contains("Opaque")) {
                Some(name) => format!("{place}, which returns `{name}`"),
                None => place,
            };
        }
        let extractor = note.extractor;
        let Some(parameters) = &self.handler.parameters else {
            return place;
        };
        let parameters = if extractor.is_some() {
            extractor.as_slice()
        } else {
            parameters
        };
        let readers = (parameters.iter())
            .filter(|own| !matches!(own.reads, Reads::Nothing) || !own.headers.is_empty());
        let names: Vec<_> = readers
            .map(|parameter| format!("`{}`", parameter.type_name.short()))
            .collect();
        match toolroute_model::words::join(names, "and") {
            names if names.is_empty() => format!("{place}, which reads no arguments"),
            names => format!("{place}, which takes {names}"),
        }
    }
}
