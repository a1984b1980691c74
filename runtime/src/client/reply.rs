//! What came back for one request, or why nothing did.

use std::error::Error as StdError;

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use http_body_util::LengthLimitError;

use crate::protocol::client::incoming::{Message, Response, RpcError, object};
use crate::report::{Answer, Fault, Report, Sent, decode};

type Cause = dyn StdError + 'static;

/// What came back for the request `id`.
pub(super) struct Reply {
    pub id: u64,
    pub status: Option<StatusCode>,
    pub headers: HeaderMap,
    pub body: Result<Bytes, Loss>,
}

/// Why a reply has no body.
pub(super) struct Loss {
    sent: bool,
    pub fault: Fault,
    cause: Option<String>,
}

impl Reply {
    pub fn lost(id: u64, fault: Fault) -> Self {
        Self {
            id,
            status: None,
            headers: HeaderMap::new(),
            body: Err(Loss::new(fault)),
        }
    }

    pub fn is_client_error(&self) -> bool {
        self.status.is_some_and(|status| status.is_client_error())
    }

    pub fn decode(&self, sent: Sent) -> Report {
        let mut answer = match &self.body {
            Ok(body) => Answer::http(self.status.unwrap_or_default(), body),
            Err(loss) if loss.sent => Answer::lost(loss.fault),
            Err(loss) => Answer::not_sent(loss.fault),
        };
        if let Some(status) = self.status {
            answer = answer.status(status);
        }
        if let Err(Loss {
            cause: Some(cause), ..
        }) = &self.body
        {
            answer = answer.cause(cause);
        }
        decode(sent, answer.headers(&self.headers))
    }

    /// The JSON-RPC response, if there is one. A result counts only beside a 2xx status.
    pub fn response(&self) -> Option<Response<'_>> {
        let message = Message::parse(self.body.as_ref().ok()?)?;
        match message.response_to(self.id, self.is_client_error()).ok()? {
            Response::Result(_) if !self.status?.is_success() => None,
            response => Some(response),
        }
    }

    /// The result of a request other than a tool call, or the report of why there is none.
    pub fn result<'a, T: serde::Deserialize<'a>>(&'a self) -> Result<T, Report> {
        match self.response() {
            Some(Response::Result(result)) => {
                object(result.get()).ok_or_else(|| self.unusable(Fault::Malformed))
            }
            _ => Err(self.decode(Sent::read(self.id))),
        }
    }

    /// The JSON-RPC error that came with a 4xx status, if there is one.
    pub fn refusal(&self) -> Option<RpcError<'_>> {
        match self.is_client_error().then(|| self.response())?? {
            Response::Error(error) => Some(error),
            Response::Result(_) => None,
        }
    }

    /// The report for an answer that arrived whole, but that the client cannot use.
    pub fn unusable(&self, fault: Fault) -> Report {
        let answer = Answer::lost(fault).status(self.status.unwrap_or_default());
        decode(Sent::read(self.id), answer.headers(&self.headers))
    }
}

impl Loss {
    pub fn new(fault: Fault) -> Self {
        Self {
            sent: true,
            fault,
            cause: None,
        }
    }

    pub fn of_request(error: &reqwest::Error) -> Self {
        let root = root_cause(error);
        let sent = !error.is_connect();
        Self {
            sent,
            fault: match sent {
                true => Fault::Cut,
                false if root.is::<rustls::Error>() => Fault::Tls,
                false => Fault::Unreachable,
            },
            // reqwest's own text holds the URL, which may hold a secret.
            cause: (!root.is::<reqwest::Error>()).then(|| root.to_string()),
        }
    }

    pub fn of_body(error: &Cause) -> Self {
        Self::new(match root_cause(error).is::<LengthLimitError>() {
            true => Fault::TooLarge,
            false => Fault::Cut,
        })
    }
}

fn root_cause(error: &Cause) -> &Cause {
    // `io::Error::source` skips the error that it wraps.
    let wrapped = (error.downcast_ref::<std::io::Error>()).and_then(|error| error.get_ref());
    let inner = wrapped.map(|inner| inner as &Cause).or(error.source());
    inner.map_or(error, root_cause)
}
