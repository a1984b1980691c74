//! A response as it is kept for replays.

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use futures_util::{StreamExt, stream};
use toolroute::__private::ledger::noted_headers;
use toolroute::Operation;

pub(crate) const DEFAULT_STORED_BYTES: usize = 1024 * 1024;

/// The headers that describe a body or name a result. A cookie is never kept.
const KEPT_HEADERS: [HeaderName; 9] = [
    header::CONTENT_TYPE,
    header::CONTENT_DISPOSITION,
    header::CONTENT_ENCODING,
    header::CONTENT_LANGUAGE,
    header::CACHE_CONTROL,
    header::ETAG,
    header::LINK,
    header::LOCATION,
    header::RETRY_AFTER,
];

pub(crate) struct StoredResponse {
    /// `name: value` lines.
    pub headers: String,
    /// `None` if it was too large, or could not be redacted.
    pub body: Option<Bytes>,
}

impl StoredResponse {
    /// A replay also keeps the headers that `tool` shows in a result's note.
    pub(crate) fn new(tool: Option<Operation>, headers: &HeaderMap, body: Option<Bytes>) -> Self {
        let noted: Vec<_> = tool.into_iter().flat_map(noted_headers).collect();
        let is_kept = |name: &HeaderName| {
            KEPT_HEADERS.contains(name)
                || noted
                    .iter()
                    .any(|noted| noted.eq_ignore_ascii_case(name.as_str()))
        };
        let line = |(name, value): (&HeaderName, &HeaderValue)| {
            let value = str::from_utf8(value.as_bytes())
                .ok()
                .filter(|_| is_kept(name))?;
            Some(format!("{name}: {value}\n"))
        };
        Self {
            headers: headers.iter().filter_map(line).collect(),
            body,
        }
    }

    pub(crate) fn header_map(&self) -> HeaderMap {
        let header = |line: &str| -> Option<(HeaderName, HeaderValue)> {
            let (name, value) = line.split_once(": ")?;
            Some((
                name.parse().ok()?,
                HeaderValue::from_bytes(value.as_bytes()).ok()?,
            ))
        };
        self.headers.lines().filter_map(header).collect()
    }
}

/// A body to send on, and its bytes if there are no more than `limit`.
pub(crate) async fn buffer(body: Body, limit: usize) -> Result<(Body, Option<Bytes>), axum::Error> {
    let (mut rest, mut start) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = rest.next().await {
        let chunk = chunk?;
        if start.len() + chunk.len() > limit {
            let whole = stream::iter([Ok(start.into()), Ok(chunk)]).chain(rest);
            return Ok((Body::from_stream(whole), None));
        }
        start.extend_from_slice(&chunk);
    }
    let whole = Bytes::from(start);
    Ok((whole.clone().into(), Some(whole)))
}
