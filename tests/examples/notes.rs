//! The small API that both examples serve.

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use toolroute::{Input, SetupError, Tools};

toolroute::catalog!(pub mod catalog = "notes", state = ());

#[toolroute::handler(get_note, catalog = self::catalog)]
async fn get_note(_: catalog::Scope, Input(note): Input<catalog::GetNote>) -> String {
    format!("This is note {}.", note.id)
}

impl FromRequestParts<()> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &()) -> Result<Self, StatusCode> {
        match parts.headers.get("authorization") {
            Some(token) if token == "Bearer demo" => Ok(Self::Any),
            _ => Err(StatusCode::UNAUTHORIZED),
        }
    }
}

pub async fn tools() -> Result<Tools, SetupError> {
    catalog::tools(catalog::router(), ()).await
}
