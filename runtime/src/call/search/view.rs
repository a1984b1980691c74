//! Makes a searchable view, and decides what each call of one stands for.

use std::collections::HashSet;

use toolroute_model::definition::Sensitivity;
use toolroute_model::json::Json;
use toolroute_model::validate::Violation;
use toolroute_model::words;

use super::call_tool;
use super::definitions::{SEARCH_TOOL, is_reserved};
use super::directory::Directory;
use crate::call::answer::{Answer, ToolResult};
use crate::call::resolved::Resolved;
use crate::codes::UNKNOWN_TOOL;
use crate::generated::catalog::Caller;
use crate::{Channel, Operation, SetupError, Tools};

impl Tools {
    /// A view whose list stays under 4 KB, however many operations it has. It needs the feature `search`.
    ///
    /// It lists `search_tools`, which finds operations by their words, and those of
    /// `call_read_tool`, `call_write_tool` and `call_destructive_tool` that it needs. Each calls an
    /// operation of its own kind by name. An operation that needs approval stays listed, and is
    /// called only directly.
    ///
    /// This builds the index, so call it once, at start-up.
    ///
    /// ```
    /// # fn mount(api: axum::Router, tools: toolroute::Tools) -> axum::Router {
    /// use toolroute::Mcp;
    ///
    /// let app = Mcp::for_models(tools.searchable()).mount("/mcp", api);
    /// Mcp::for_models(tools.read_only().searchable()).mount("/mcp/read-only", app)
    /// # }
    /// ```
    #[must_use]
    pub fn searchable(&self) -> Self {
        self.searchable_listing(HashSet::new())
    }

    /// Like [`searchable`](Self::searchable), but the operations with these names stay listed too.
    ///
    /// # Errors
    ///
    /// If this view has no operation with one of the names, or the view's own tools use that name.
    pub fn searchable_with<N: AsRef<str>>(
        &self,
        listed: impl IntoIterator<Item = N>,
    ) -> Result<Self, SetupError> {
        let names = || self.operations().map(Operation::name);
        let find = |wanted: &str| match names().find(|name| *name == wanted) {
            Some(name) if is_reserved(name) => Err(format!(
                "`{name}` cannot stay listed, because a searchable view's own tool has that name"
            )),
            Some(name) => Ok(name),
            None => {
                let hint =
                    words::closest(wanted, names()).map(|near| format!("; did you mean `{near}`?"));
                Err(format!(
                    "this view has no operation `{wanted}`{}",
                    hint.unwrap_or_default()
                ))
            }
        };
        let chosen: Result<_, _> = listed.into_iter().map(|name| find(name.as_ref())).collect();
        Ok(self.searchable_listing(chosen.map_err(SetupError::new)?))
    }

    fn searchable_listing(&self, chosen: HashSet<&'static str>) -> Self {
        self.with_directory(Directory::new(
            &self.catalog().types,
            self.indexed(),
            chosen,
        ))
    }

    pub(in crate::call) fn resolve_in<'a>(
        &self,
        directory: &Directory,
        name: &str,
        arguments: Option<Json<'a>>,
        caller: &dyn Caller,
        channel: Channel,
    ) -> Resolved<'a> {
        let answered = |tool, answer: Answer| Resolved::Answered {
            tool,
            answer: answer.into(),
        };
        let stated = arguments
            .filter(|json| !json.is_null())
            .unwrap_or(Json::EMPTY_OBJECT);
        if name == SEARCH_TOOL {
            let result = directory.answer(stated, caller, channel, self.search_budget());
            return answered(
                SEARCH_TOOL,
                result.map_or_else(Answer::Invalid, Answer::Result),
            );
        }
        if let Some((tool, kind)) = directory.call_tool_named(name) {
            return (self.unwrap_call(directory, kind, stated, caller))
                .unwrap_or_else(|refusal| answered(tool, refusal));
        }
        match self.find(name, caller) {
            // A host or a proxy that decides by a tool's name has never been shown this one.
            Some((operation, Ok(_))) if !directory.is_listed(operation) => {
                let tool = directory.tool_that_calls(operation);
                let message = format!(
                    "`{name}` is not listed here. Call `{tool}`, with `{name}` as its `name`."
                );
                answered(
                    operation.name(),
                    Answer::Result(ToolResult::rejected(UNKNOWN_TOOL, &message)),
                )
            }
            _ => Resolved::Unchanged,
        }
    }

    /// The call inside a call tool's arguments, unless that tool may not make it.
    fn unwrap_call<'a>(
        &self,
        directory: &Directory,
        kind: Sensitivity,
        arguments: Json<'a>,
        caller: &dyn Caller,
    ) -> Result<Resolved<'a>, Answer> {
        let invalid = |violation| Answer::Invalid(vec![violation]);
        let (name, arguments) = call_tool::read(arguments).map_err(invalid)?;
        let Some((operation, route)) = self.find(&name, caller) else {
            let message = format!(
                "There is no tool `{}`. Find one with `{SEARCH_TOOL}`.",
                words::clip(&name)
            );
            return Err(Answer::Result(ToolResult::rejected(UNKNOWN_TOOL, &message)));
        };
        let actual = operation.0.definition().sensitivity;
        let fault = match route {
            // The call path refuses this, with the catalog's own code.
            Err(_) => None,
            Ok(_) if operation.needs_approval() => Some(format!(
                "is a tool that needs approval; call `{name}` directly"
            )),
            Ok(_) if actual != kind => {
                let tool = directory.tool_that_calls(operation);
                Some(format!("is a {actual} tool; call it with `{tool}`"))
            }
            Ok(_) => None,
        };
        match fault {
            Some(message) => Err(invalid(Violation::of_argument("name", message))),
            None => Ok(Resolved::Unwrapped {
                operation,
                arguments,
            }),
        }
    }

    /// The catalog's budget for a result, or else the view's. Without either, it is the limit on any response.
    fn search_budget(&self) -> usize {
        let stated =
            (self.catalog().max_result_bytes).and_then(|bytes| usize::try_from(bytes).ok());
        let limit = self.shared().limits.response_bytes;
        stated
            .or(self.result_budget())
            .map_or(limit, |budget| budget.min(limit))
    }
}
