//! Collects a catalog's faults, and renders them as rustc would: rule, place, fix.

use std::collections::HashSet;

use annotate_snippets::{AnnotationKind, Origin, Renderer, Snippet};
use toolroute_model::words;

/// Past this many, a report only counts.
const MAX_RENDERED: usize = 500;
/// A longer line, as in minified JSON, is shown from the fault onward.
const MAX_LINE_BYTES: usize = 400;

pub use toolroute_model::tree::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warning,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub level: Level,
    pub rule: String,
    pub span: Option<Span>,
    /// The operation, type or ceremony that it is in.
    pub subject: Option<String>,
    pub help: String,
}

impl Diagnostic {
    pub fn error(span: Span, rule: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            span: Some(span),
            ..Self::unplaced(rule, help)
        }
    }

    pub fn unplaced(rule: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            level: Level::Error,
            rule: rule.into(),
            span: None,
            subject: None,
            help: help.into(),
        }
    }
}

#[derive(Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    /// An alias or a second route can lead to one fault twice.
    seen: HashSet<(Option<Span>, String)>,
    errors: usize,
    pub subject: Option<String>,
}

impl Diagnostics {
    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.level == Level::Error);
        if self.seen.insert((diagnostic.span, diagnostic.rule.clone())) {
            diagnostic.subject.clone_from(&self.subject);
            self.list.push(diagnostic);
        }
    }

    pub fn error(&mut self, span: Span, rule: impl Into<String>, help: impl Into<String>) {
        self.push(Diagnostic::error(span, rule, help));
    }

    pub fn warning(&mut self, span: Span, rule: impl Into<String>, help: impl Into<String>) {
        self.push(Diagnostic {
            level: Level::Warning,
            ..Diagnostic::error(span, rule, help)
        });
    }

    /// The help for a `word` that is none of `known`.
    pub fn suggest<T: AsRef<str>>(
        &self,
        word: &str,
        known: impl IntoIterator<Item = T>,
    ) -> Option<String> {
        // Each search is linear, and no one reads past the rendered faults.
        let known = (self.list.len() < MAX_RENDERED).then_some(known)?;
        words::closest(word, known).map(|near| format!("did you mean `{}`?", near.as_ref()))
    }

    /// How many errors were raised, repeats too, so a step can tell whether it failed.
    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }
}

/// The texts of a catalog's files, one after another, so that one span can point into any of them.
pub struct Sources {
    text: String,
    /// Each file's path, and where it starts.
    files: Vec<(String, usize)>,
}

impl Sources {
    pub fn new(path: &str, text: &str) -> Self {
        Self {
            text: text.to_owned(),
            files: vec![(path.to_owned(), 0)],
        }
    }

    /// Gives the offset at which the file starts.
    pub fn add(&mut self, path: &str, text: &str) -> usize {
        self.text.push('\n');
        let start = self.text.len();
        self.files.push((path.to_owned(), start));
        self.text.push_str(text);
        start
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn path_of(&self, span: Span) -> &str {
        &self.file_of(span).0
    }

    fn file_of(&self, span: Span) -> &(String, usize) {
        &self.files[self
            .files
            .partition_point(|(_, start)| *start <= span.start)
            - 1]
    }
}

/// The diagnostics of a file and of those that it includes, errors first, each kind in the files' order.
pub struct Report {
    pub path: String,
    sources: Sources,
    line_starts: Vec<usize>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub fn new(path: &str, source: &str, diagnostics: Vec<Diagnostic>) -> Self {
        Self::of(Sources::new(path, source), diagnostics)
    }

    pub fn of(sources: Sources, mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics
            .sort_by_key(|diagnostic| (diagnostic.level, diagnostic.span.map(|span| span.start)));
        let last = diagnostics
            .iter()
            .filter_map(|diagnostic| diagnostic.span)
            .map(|span| span.start)
            .max();
        let breaks = sources
            .text
            .match_indices('\n')
            .map(|(index, _)| index + 1)
            .take_while(|&start| Some(start) <= last);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Self {
            path: sources.files[0].0.clone(),
            sources,
            line_starts,
            diagnostics,
        }
    }

    pub fn count(&self, level: Level) -> usize {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.level == level)
            .count()
    }

    /// Each file that was read.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.sources.files.iter().map(|(path, _)| path.as_str())
    }

    pub fn path_of(&self, diagnostic: &Diagnostic) -> &str {
        self.sources.path_of(diagnostic.span.unwrap_or_default())
    }

    /// The line and the column of a diagnostic's span in its file, both from 1.
    pub fn position(&self, span: Span) -> (usize, usize) {
        let start = self.sources.text.floor_char_boundary(span.start);
        let (line, first) = (
            self.line_at(start),
            self.line_at(self.sources.file_of(span).1),
        );
        let column = self.sources.text[self.line_starts[line]..start]
            .chars()
            .count();
        (line - first + 1, column + 1)
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// Every diagnostic, and a last line that counts the errors. Empty if there are none.
    pub fn render(&self, colour: bool) -> String {
        let shown = self.diagnostics.iter().take(MAX_RENDERED);
        let mut parts: Vec<_> = shown
            .map(|diagnostic| self.render_one(diagnostic, colour))
            .collect();
        if let Some(more @ 1..) = self.diagnostics.len().checked_sub(MAX_RENDERED) {
            parts.push(format!("and {more} more"));
        }
        if let errors @ 2.. = self.count(Level::Error) {
            parts.push(format!("{} has {errors} errors", self.path));
        }
        parts.join("\n\n")
    }

    pub fn render_one(&self, diagnostic: &Diagnostic, colour: bool) -> String {
        let level = match diagnostic.level {
            Level::Error => annotate_snippets::Level::ERROR,
            Level::Warning => annotate_snippets::Level::WARNING,
        };
        let mut group =
            annotate_snippets::Group::with_title(level.primary_title(printable(&diagnostic.rule)));
        if let Some(span) = diagnostic.span {
            let (line, column) = self.position(span);
            let (source, path) = (&self.sources.text, self.path_of(diagnostic));
            let start = source.floor_char_boundary(span.start);
            let mut from = self.line_starts[self.line_at(start)];
            let is_cut = start - from > MAX_LINE_BYTES;
            if is_cut {
                from = start;
                group = group.element(Origin::path(path).line(line).char_column(column));
            }
            let rest = &source[from..source.floor_char_boundary(start + MAX_LINE_BYTES)];
            let text = rest.lines().next().unwrap_or_default();
            let marked = (start - from).min(text.len())
                ..text.floor_char_boundary(span.end.max(start) - from);
            let label = diagnostic
                .subject
                .as_ref()
                .map(|subject| format!("in `{}`", printable(&words::clip(subject))));
            let snippet = Snippet::source(text)
                .line_start(line)
                .path((!is_cut).then_some(path));
            group = group
                .element(snippet.annotation(AnnotationKind::Primary.span(marked).label(label)));
        }
        let group =
            group.element(annotate_snippets::Level::HELP.message(printable(&diagnostic.help)));
        if colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        }
        .render(&[group])
    }
}

/// Messages quote the catalog, which may hold anything.
fn printable(text: &str) -> String {
    let shown = String::from_iter(text.chars().take(1000));
    toolroute_model::visible::inline(&shown)
}
