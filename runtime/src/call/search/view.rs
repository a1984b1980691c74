//! Makes a searchable view.

use std::collections::HashSet;

use toolroute_model::words;

use super::definitions::is_reserved;
use super::directory::Directory;
use crate::{Operation, SetupError, Tools};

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
}
