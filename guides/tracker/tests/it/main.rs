//! The guides of docs/existing-api.md, on the API that they describe.

mod calls;
mod source;
