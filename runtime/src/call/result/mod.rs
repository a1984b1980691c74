//! From the API's response to what a caller is shown.
//!
//! `response` finds the outcome, `content` redacts and shapes the body, and `budget` makes it fit.
//! Each of them adds to the `note`.

pub(crate) mod answer;
pub(crate) mod budget;
pub(crate) mod content;
pub(crate) mod gaps;
pub(crate) mod media;
pub(crate) mod metadata;
pub(crate) mod note;
pub(crate) mod noted_headers;
pub(crate) mod redact;
pub(crate) mod refusal;
pub(crate) mod response;
pub(crate) mod stream;
