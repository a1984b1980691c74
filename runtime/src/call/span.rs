//! One span for each call, in OpenTelemetry's names. It holds no token, argument or body.

use std::time::Instant;

use tracing::Span;
use tracing::field::Empty;
use tracing::level_filters::LevelFilter;

use super::invocation::Channel;
use super::result::answer::Answer;
use crate::Outcome;

pub(super) struct CallSpan {
    /// The span and when it was opened; `None` if no one is recording.
    open: Option<Box<(Span, Instant)>>,
    #[cfg(feature = "metrics")]
    meter: super::meter::Meter,
}

impl CallSpan {
    /// An unknown tool's name is the caller's text, and is left out.
    pub fn open(name: Option<&'static str>, channel: Channel, scope: &str) -> Self {
        // With tracing's feature `log`, which axum turns on, the macro builds its fields even for nobody.
        let span =
            (LevelFilter::current() >= LevelFilter::INFO).then(|| Self::span(name, channel, scope));
        Self {
            open: (span.filter(|span| !span.is_disabled()))
                .map(|span| (span, Instant::now()).into()),
            #[cfg(feature = "metrics")]
            meter: super::meter::Meter::start(name, channel),
        }
    }

    fn span(name: Option<&'static str>, channel: Channel, scope: &str) -> Span {
        tracing::info_span!(
            target: "toolroute",
            "tools/call",
            otel.name = name.map_or("tools/call".to_owned(), |name| format!("tools/call {name}")),
            otel.kind = if channel == Channel::Mcp { "server" } else { "internal" },
            otel.status_code = Empty,
            mcp.method.name = "tools/call",
            mcp.protocol.version = Empty,
            jsonrpc.request.id = Empty,
            rpc.response.status_code = Empty,
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = name,
            http.response.status_code = Empty,
            error.type = Empty,
            toolroute.channel = channel.as_str(),
            toolroute.scope = scope,
            toolroute.outcome = Empty,
            toolroute.duration_ms = Empty,
        )
    }

    pub fn get(&self) -> Option<&Span> {
        self.open.as_deref().map(|(span, _)| span)
    }

    pub fn close(self, answer: &Answer) {
        #[cfg(feature = "metrics")]
        self.meter.finish(answer.outcome());
        let Some((span, started)) = self.open.as_deref() else {
            return;
        };
        span.record(
            "http.response.status_code",
            answer.status().map(|status| status.as_u16()),
        );
        span.record("toolroute.outcome", answer.outcome().as_str());
        span.record(
            "toolroute.duration_ms",
            started.elapsed().as_secs_f64() * 1000.0,
        );
        if answer.outcome() != Outcome::Completed {
            span.record("otel.status_code", "error");
        }
        // A protocol error's type is its code, which the channel chooses and records.
        let status = answer.status();
        let error_type = match answer {
            Answer::Result(result) if result.is_error() => Some("tool_error"),
            Answer::Refused(_) => status.as_ref().map(|status| status.as_str()),
            _ => None,
        };
        span.record("error.type", error_type);
        tracing::debug!(target: "toolroute", parent: span, "tool call finished");
    }
}
