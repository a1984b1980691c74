//! A response as it is kept for replays.

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use futures_util::{StreamExt, stream};

pub(crate) const DEFAULT_STORED_BYTES: usize = 1024 * 1024;

/// The headers that describe a body or name a result. A cookie is never kept.
const KEPT_HEADERS: [HeaderName; 7] = [
    header::CONTENT_TYPE,
    header::CONTENT_DISPOSITION,
    header::CONTENT_ENCODING,
    header::CONTENT_LANGUAGE,
    header::CACHE_CONTROL,
    header::ETAG,
    header::LOCATION,
];

pub(crate) struct StoredResponse {
    /// `name: value` lines.
    pub headers: String,
    /// `None` if it was too large, or could not be redacted.
    pub body: Option<Bytes>,
}

impl StoredResponse {
    pub(crate) fn new(headers: &HeaderMap, body: Option<Bytes>) -> Self {
        let line = |name: &HeaderName| {
            Some(format!(
                "{name}: {}\n",
                str::from_utf8(headers.get(name)?.as_bytes()).ok()?
            ))
        };
        Self {
            headers: KEPT_HEADERS.iter().filter_map(line).collect(),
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
