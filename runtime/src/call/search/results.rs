//! `search_tools`: from its arguments to a result that keeps to a budget.

use toolroute_model::json::{Json, ObjectWriter, quote};
use toolroute_model::output::{Cut, Unit};
use toolroute_model::search::{DEFAULT_LIMIT, MAX_QUERY_CHARS};
use toolroute_model::validate::{Violation, validate_untrusted};
use toolroute_model::words;

use super::definitions::SEARCH_INPUT;
use super::directory::{Directory, Entry};
use crate::call::published;
use crate::call::repair::repair;
use crate::call::result::answer::{Content, ToolResult};
use crate::generated::dispatch::Caller;
use crate::{Channel, Outcome};

/// Room for the longest query with each character escaped. Longer arguments are not even read.
const MAX_ARGUMENT_BYTES: usize = 16 * MAX_QUERY_CHARS;
/// The room that is kept for the note, if a tool is skipped.
const NOTE_BYTES: usize = 1000;
const EMPTY: &str = r#"{"tools":[]}"#;

impl Directory {
    /// The text has at most `budget` bytes, unless not even an empty list fits.
    pub(in crate::call) fn answer(
        &self,
        arguments: Json<'_>,
        caller: &dyn Caller,
        channel: Channel,
        budget: usize,
    ) -> Result<ToolResult, Vec<Violation>> {
        if arguments.text().len() > MAX_ARGUMENT_BYTES {
            let message = format!("is too long; a query has at most {MAX_QUERY_CHARS} characters");
            return Err(vec![Violation::new("", message)]);
        }
        let no_types = Default::default();
        let repaired = repair(&no_types, &SEARCH_INPUT, arguments, true);
        let valid = validate_untrusted(&no_types, &SEARCH_INPUT, Json::assume(&repaired))?;
        let argument = |name| Json::assume(&valid).get(name);
        let query = argument("query").and_then(Json::as_str).unwrap_or_default();
        let limit = argument("limit").and_then(|limit| limit.text().parse().ok());
        let found = self.search(&query, limit.unwrap_or(DEFAULT_LIMIT), caller);

        let whole: usize = found
            .iter()
            .map(|entry| self.text_of(entry, channel).len() + 1)
            .sum();
        let room = match EMPTY.len() + whole > budget + 1 {
            true => budget - NOTE_BYTES.min(budget / 2),
            false => budget,
        };
        // A tool that does not fit is skipped, so that one huge schema cannot hide the other matches.
        let (mut shown, mut skipped, mut bytes) = (Vec::new(), Vec::new(), EMPTY.len());
        for entry in &found {
            let text = self.text_of(entry, channel);
            let needed = text.len() + usize::from(!shown.is_empty());
            if bytes + needed <= room {
                bytes += needed;
                shown.push(text);
            } else {
                skipped.push((entry.operation.name(), EMPTY.len() + text.len() <= budget));
            }
        }
        let text = format!(r#"{{"tools":[{}]}}"#, shown.join(","));
        let mut result = ToolResult::new(Outcome::Completed, Content::Text(text));
        if found.is_empty() {
            result.note_mut().advise("No tool matches these words. Search again with others, such as a synonym or the name of the thing alone, before you decide that it cannot be done.");
        }
        if !skipped.is_empty() {
            let note = result.note_mut();
            note.cut.push(Cut {
                pointer: "/tools".to_owned(),
                shown: shown.len(),
                of: found.len(),
                unit: Unit::Items,
            });
            note.advise(&format!(
                "The result was too long, and shows {} of {} tools. Among those left out: {}.",
                shown.len(),
                found.len(),
                words::list(skipped.iter().take(4).map(|(name, _)| name), "and"),
            ));
            let (fit_alone, never_fit): (Vec<_>, Vec<_>) =
                skipped.iter().partition(|(_, fits)| *fits);
            if !fit_alone.is_empty() {
                note.advise("To see one of those, search for its name with a `limit` of 1.");
            }
            if !never_fit.is_empty() {
                note.advise(&format!(
                    "No search can show {}, because the server's `max_result_bytes` is too small. Tell the user if you need it.",
                    words::list(never_fit.iter().take(4).map(|(name, _)| name), "or"),
                ));
            }
        }
        Ok(result)
    }

    fn text_of<'a>(&self, entry: &'a Entry, channel: Channel) -> &'a str {
        entry.texts[usize::from(channel == Channel::Agent)].get_or_init(|| {
            let operation = entry.operation;
            let (types, definition) = (operation.0.types(), operation.0.definition());
            let mut tool = ObjectWriter::default();
            tool.member("name", &quote(operation.name()));
            tool.member(
                "description",
                &quote(&published::description(definition, channel)),
            );
            tool.member(
                "inputSchema",
                &published::input_schema(types, definition, channel),
            );
            tool.member("callWith", &quote(self.tool_that_calls(operation)));
            tool.finish()
        })
    }
}
