//! What the handlers of the tables take.

#![allow(dead_code)]

pub use std::collections::HashMap;

pub use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::extract::{FromRequest, FromRequestParts, Request};
pub use axum::extract::{Path, Query, State};
use axum::http::request::Parts;
pub use axum::{Form, Json};
pub use axum_extra::{TypedHeader, headers::Range};
pub use serde::{Deserialize, Deserializer};
pub use serde_json::Value;
pub use toolroute::Input;

/// A team's own wrapper. The check must not run it.
pub struct Validated<T>(T);

impl<T> toolroute::handlers::ReadsLike for Validated<T> {
    type Extractor = Json<T>;
}

impl<T> FromRequest<()> for Validated<T> {
    type Rejection = ();

    async fn from_request(_: Request, _: &()) -> Result<Self, ()> {
        unreachable!()
    }
}

/// An extractor that the check has not been told about. The check must not run it either.
pub struct Credential;

impl FromRequestParts<()> for Credential {
    type Rejection = ();

    async fn from_request_parts(_: &mut Parts, _: &()) -> Result<Self, ()> {
        unreachable!()
    }
}

/// A string with a rule of its own, which no made-up value meets.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Code(String);

impl TryFrom<String> for Code {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_code = text.starts_with("TR-");
        is_code
            .then_some(Self(text))
            .ok_or("a code starts with TR-")
    }
}
