//! The small API that both examples serve.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::routing::get;
use toolroute::{Input, SetupError, Tools};

toolroute::catalog!(pub mod catalog = "notes", state = (), authenticate = "GET /me");

#[toolroute::handler(get_note, catalog = self::catalog)]
async fn get_note(Input(note): Input<catalog::GetNote>) -> String {
    format!("This is note {}.", note.id)
}

async fn require_key(request: Request, next: Next) -> Result<Response, StatusCode> {
    match request.headers().get("authorization") {
        Some(token) if token == "Bearer demo" => Ok(next.run(request).await),
        _ => Err(StatusCode::UNAUTHORIZED),
    }
}

pub async fn tools() -> Result<Tools, SetupError> {
    let api = catalog::router().route("/me", get("demo"));
    catalog::tools(api.layer(from_fn(require_key)), ()).await
}
