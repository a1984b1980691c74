//! Decides whether a request needs a person's grant.

use axum::http::request::Parts;
use toolroute::__private::definition_of;
use toolroute::Invocation;
use toolroute::agent::Grant;
use toolroute_model::json::Json;

use super::binding::Binding;
use super::fit::fit;
use super::routes::Matched;
use crate::Caller;

pub(super) enum Need {
    /// Approval is not enforced for this caller.
    Exempt,
    /// The catalog asks for no approval of this call.
    Nothing,
    /// The agent sent it under a grant.
    Granted,
    Person(Binding),
    /// It fits no operation of a route that has one with approval, so no one could approve it.
    Impossible,
}

impl Need {
    /// For a caller whose approval is enforced.
    pub(super) async fn of(
        matched: &Matched,
        caller: &Caller,
        parts: &mut Parts,
        body: &[u8],
    ) -> Self {
        // The handler sees only the request, so a tool call is judged as REST would be: it may be a
        // call of several operations. The one that it names comes first.
        let called = (parts.extensions.get::<Invocation>()).map(Invocation::operation);
        let mut operations = matched.operations.clone();
        operations.sort_by_key(|&operation| Some(operation) != called);
        if !(operations.iter()).any(|&operation| definition_of(operation).1.approval.needs_ledger())
        {
            return Self::Nothing;
        }
        if parts.extensions.get::<Grant>().is_some() {
            return Self::Granted;
        }
        let mut need = Self::Impossible;
        for operation in operations {
            let Some(arguments) = fit(operation, matched, parts, body).await else {
                continue;
            };
            let (_, definition) = definition_of(operation);
            if definition.needs_approval_for(Json::assume(&arguments.canonical())) {
                let call = (operation, &arguments);
                return Self::Person(Binding::new(call, caller, matched, parts, body).await);
            }
            need = Self::Nothing;
        }
        need
    }

    /// Whether the ledger takes the call even if its operation has no key.
    pub(super) fn involves_approval(&self) -> bool {
        !matches!(self, Self::Exempt | Self::Nothing)
    }
}
