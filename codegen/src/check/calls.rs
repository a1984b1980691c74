//! `calls`: a tool may do nothing through others that its own entry does not admit to.

use toolroute_model::definition::OperationDefinition;
use toolroute_model::words;

use super::Checker;
use crate::checked::Operation;
use crate::written::{self, Spanned};

impl Checker<'_> {
    /// The position of the operation that `name` refers to.
    pub(super) fn named_operation(
        &mut self,
        name: &Spanned<String>,
        all: &[Operation],
    ) -> Option<usize> {
        let names = || all.iter().map(|own| &own.definition.name);
        let found = names().position(|own| *own == name.value);
        if found.is_none() {
            let help = match words::closest(&name.value, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => {
                    "name an entry of `operations`; one that is no tool can have `listed: false`"
                        .to_owned()
                }
            };
            let rule = format!(
                "`{}` is not an operation of this catalog",
                words::clip(&name.value)
            );
            self.diagnostics.error(name.span, rule, help);
        }
        found
    }

    pub(super) fn calls(
        &mut self,
        written: &written::Operation,
        index: usize,
        all: &mut [Operation],
    ) {
        let Some(names) = written.calls.get() else {
            return;
        };
        if names.is_empty() {
            let help = "list the operations that its handler sends, or remove the key";
            (self.diagnostics).error(written.at.key("calls"), "`calls` names no operation", help);
        }
        for name in names {
            let Some(inner) = self.named_operation(name, all) else {
                continue;
            };
            let inner = &all[inner].definition;
            if let Some((rule, help)) = fault_of_call(&all[index].definition, inner) {
                (self.diagnostics).error(name.span, format!("`{}` {rule}", inner.name), help);
            }
            all[index].definition.external |= inner.external;
        }
        let outer = &all[index].definition;
        let shares_a_route = |other: &&OperationDefinition| {
            let mut pairs = other
                .rest
                .iter()
                .flat_map(|own| outer.rest.iter().map(move |route| (own, route)));
            other.calls.is_empty()
                && pairs
                    .any(|(own, route)| own.method == route.method && own.shape() == route.shape())
        };
        if let Some(other) = all
            .iter()
            .map(|own| &own.definition)
            .find(shares_a_route)
            .filter(|_| !names.is_empty())
        {
            self.diagnostics.error(
                written.at.key("rest"),
                format!("a tool with `calls` answers 404 over REST, so it cannot share a route with `{}`", other.name),
                "give it a route of its own, such as `POST /tools/NAME`",
            );
        }
    }
}

/// The rule that `inner` breaks, and the fix.
fn fault_of_call(
    outer: &OperationDefinition,
    inner: &OperationDefinition,
) -> Option<(String, String)> {
    let is_as_strict = outer.approval >= inner.approval && outer.approval_when.is_empty();
    Some(if !inner.calls.is_empty() {
        (
            "has `calls` of its own".to_owned(),
            "list the operations that it calls in its place".to_owned(),
        )
    } else if inner.sensitivity > outer.sensitivity {
        (
            format!(
                "is `{}`, and this tool only `{}`",
                inner.sensitivity, outer.sensitivity
            ),
            format!("write `sensitivity: {}`", inner.sensitivity),
        )
    } else if inner.approval.asks_a_person() && !is_as_strict {
        (
            "needs approval, and this tool could call it without".to_owned(),
            format!(
                "give this tool `approval: {}`, with no `when`; its grant then covers the call",
                inner.approval
            ),
        )
    } else if inner.idempotency.takes_key() && !outer.idempotency.takes_key() {
        (
            "takes an operation key, and this tool has none to make one from".to_owned(),
            format!("give this tool `idempotency: {}`", inner.idempotency),
        )
    } else {
        return None;
    })
}
