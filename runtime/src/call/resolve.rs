//! The step before a call: a view says which operation a tool's name and arguments stand for.

use toolroute_model::json::Json;

use super::invocation::Channel;
use super::resolved::Resolved;
use super::tools::Tools;
use crate::generated::catalog::Caller;

impl Tools {
    /// Only a searchable view has tools that are not operations.
    #[inline]
    #[cfg_attr(not(feature = "search"), expect(unused_variables))]
    pub(crate) fn resolve<'a>(
        &self,
        name: &str,
        arguments: Option<Json<'a>>,
        caller: &dyn Caller,
        channel: Channel,
    ) -> Resolved<'a> {
        #[cfg(feature = "search")]
        if let Some(directory) = self.directory() {
            return self.resolve_in(directory, name, arguments, caller, channel);
        }
        Resolved::Unchanged
    }
}
