//! `unchecked`: what an operation exempts from the handler check, and why.

use toolroute_model::definition::OperationDefinition;

use super::Checker;
use super::arguments::Arguments;
use crate::diagnostic::Span;
use crate::written::{self, Unchecked};

impl Checker<'_> {
    pub(super) fn exemptions(
        &mut self,
        written: &written::Operation,
        definition: &mut OperationDefinition,
        arguments: &Arguments<'_>,
    ) {
        let Some(unchecked) = written.unchecked.get() else {
            return;
        };
        let span = written.at.key("unchecked");
        if !self.definition.check_handlers {
            self.diagnostics.warning(
                span,
                "`unchecked` does nothing, because this catalog checks no handlers",
                "remove `check_handlers: false` from the top of the catalog",
            );
        }
        let entries = match unchecked {
            Unchecked::Handler(reason) => {
                definition.unchecked = Some(self.exemption_reason(reason, span));
                return;
            }
            Unchecked::Arguments(entries) => &entries.0,
        };
        for (path, reason) in entries {
            let Some(reason) = reason else { continue };
            let names = || definition.values().map(|(name, _)| name.as_str());
            let starts_the_path = |name: &str| {
                let rest = path.value.strip_prefix(name);
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            if arguments.are_known && !names().any(starts_the_path) {
                let help = match toolroute_model::words::closest(&path.value, names()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "name an argument, or a member of one as in `filter.owner`; \
                             to exempt the whole handler, write `unchecked: REASON`"
                        .to_owned(),
                };
                let name = toolroute_model::words::clip(&path.value);
                let rule = format!("`{name}` is not an argument of this operation");
                self.diagnostics.error(path.span, rule, help);
            }
            let reason = self.exemption_reason(&reason.value, reason.span);
            (definition.unchecked_arguments).insert(path.value.clone(), reason);
        }
    }

    fn exemption_reason(&mut self, reason: &str, span: Span) -> String {
        if matches!(reason.trim(), "" | "true" | "false" | "REASON") {
            self.diagnostics.error(
                span,
                "an exemption from the handler check needs a reason",
                "say how the API reads it, as in `The tenant middleware reads it.`",
            );
        }
        reason.to_owned()
    }
}
