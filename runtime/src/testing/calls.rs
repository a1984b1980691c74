//! The calls that `Coverage` makes of one operation.

use toolroute_model::json::Json;

use super::callers::without_credential;
use super::findings::excerpt;
use super::outputs::everything_on_request;
use crate::call::guard::Rehearsal;
use crate::call::{Answer, Call, Content, Identity, Tool, call};
use crate::{CallContext, Channel, Operation, Outcome, Tools};

/// Makes calls of one operation, as one caller.
pub(super) struct Calls<'a> {
    pub(super) tools: &'a Tools,
    pub(super) operation: Operation,
    pub(super) identity: &'a Identity,
}

impl Calls<'_> {
    /// The same scope, so the same route, with nothing that could be a credential.
    pub(super) fn anonymous(&self) -> Identity {
        let (headers, extensions) =
            without_credential(&self.identity.headers, &self.identity.extensions);
        Identity {
            headers,
            extensions,
            ..self.identity.clone()
        }
    }

    pub(super) async fn call(
        &self,
        mut identity: Identity,
        arguments: &str,
        stop_at_guard: bool,
    ) -> Answer {
        identity
            .extensions
            .insert(everything_on_request(self.operation));
        if stop_at_guard {
            identity.extensions.insert(Rehearsal);
        }
        let wanted = Call {
            tool: Tool::Operation(self.operation),
            arguments: Some(Json::assume(arguments)),
            channel: Channel::Mcp,
            context: CallContext::default(),
        };
        let (source, ()) = axum::http::Request::new(()).into_parts();
        call(self.tools, (&source, identity), wanted, self.tools.budget())
            .1
            .await
    }

    pub(super) async fn expect_rejection(&self, arguments: &str, code: &str) -> Result<(), String> {
        match self.call(self.identity.clone(), arguments, true).await {
            Answer::Result(result)
                if result.outcome == Outcome::Rejected && result.code.as_deref() == Some(code) =>
            {
                Ok(())
            }
            answer => Err(format!(
                "the call does not reach its route\narguments: {}\nanswer: {}",
                excerpt(arguments),
                describe(&answer)
            )),
        }
    }
}

pub(super) fn describe(answer: &Answer) -> String {
    let status = answer
        .status()
        .map(|status| format!("{status} "))
        .unwrap_or_default();
    match answer {
        Answer::Refused(_) => {
            format!("{status}for a credential that `Scope` accepts; is a header not forwarded?")
        }
        Answer::UnknownTool(_) => "no such tool".to_owned(),
        Answer::Invalid(violations) => crate::wire::rejection::describe(violations),
        Answer::Result(result) => match &result.content {
            Content::Text(text) => format!("{status}{}", excerpt(text)),
            Content::Media(_) => format!("{status}with media"),
        },
    }
}
