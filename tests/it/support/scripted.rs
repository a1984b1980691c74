//! An API with bearer middleware, whose one handler does what the test says.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::from_extractor_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::future::{BoxFuture, FutureExt};
use toolroute::{Mcp, Tools, ToolsBuilder};

use super::{Answer, call, send};

toolroute::catalog!(pub mod catalog = "endpoint", state = Script);

#[derive(Clone)]
pub struct Script {
    answer: Arc<dyn Fn(Request) -> BoxFuture<'static, Response> + Send + Sync>,
    runs: Arc<AtomicUsize>,
}

#[toolroute::handler(read, write, keyed, erase, redacted, usage::admin, usage::tenant, update_lock, catalog = self::catalog)]
async fn handle(State(script): State<Script>, request: Request) -> Response {
    script.runs.fetch_add(1, Ordering::SeqCst);
    (script.answer)(request).await
}

toolroute::mounted!(file, catalog = self::catalog);

/// `admin` and `tenant-ID` are keys. The other tokens make the extractor misbehave.
impl FromRequestParts<Script> for catalog::Scope {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &Script) -> Result<Self, Response> {
        let header = parts
            .headers
            .get("authorization")
            .or(parts.headers.get("x-api-key"));
        match header.map_or("", |value| {
            value.to_str().unwrap().trim_start_matches("Bearer ")
        }) {
            "admin" => Ok(Self::Admin),
            token if token.starts_with("tenant-") => Ok(Self::Tenant {
                tenant_id: token["tenant-".len()..].to_owned(),
            }),
            "answers-200" => Err("no".into_response()),
            "panics" => panic!("the extractor panics on purpose"),
            "expired" => Err((
                StatusCode::UNAUTHORIZED,
                [
                    ("www-authenticate", r#"Bearer error="invalid_token""#),
                    ("set-cookie", "a=b"),
                ],
                "expired",
            )
                .into_response()),
            _ => Err((StatusCode::UNAUTHORIZED, "who?").into_response()),
        }
    }
}

pub struct Scripted {
    script: Script,
    pub api: Router,
}

impl Scripted {
    pub fn new<F: Future<Output: IntoResponse> + Send + 'static>(
        answer: impl Fn(Request) -> F + Send + Sync + 'static,
    ) -> Self {
        let script = Script {
            answer: Arc::new(move |request| {
                answer(request).map(IntoResponse::into_response).boxed()
            }),
            runs: Arc::default(),
        };
        let api = catalog::router()
            .route("/files/{*rest}", get(handle))
            .route("/locks/rotate", post(handle))
            .route("/locks/omitted", post(handle))
            .fallback(handle)
            .layer(from_extractor_with_state::<catalog::Scope, _>(
                script.clone(),
            ))
            .with_state(script.clone());
        Self { script, api }
    }

    pub fn answering<R: IntoResponse + Send + 'static>(
        answer: impl Fn() -> R + Send + Sync + 'static,
    ) -> Self {
        Self::new(move |_| std::future::ready(answer()))
    }

    pub fn ok() -> Self {
        Self::answering(|| "ok")
    }

    /// How often a handler ran.
    pub fn runs(&self) -> usize {
        self.script.runs.load(Ordering::SeqCst)
    }

    pub fn builder_on(&self, api: Router) -> ToolsBuilder {
        catalog::tools(api, self.script.clone())
    }

    pub fn builder(&self) -> ToolsBuilder {
        self.builder_on(self.api.clone())
    }

    pub async fn tools(&self) -> Tools {
        self.builder().await.unwrap()
    }

    pub async fn app(&self) -> Router {
        mount(Mcp::new(self.tools().await))
    }

    pub async fn call(&self, tool: &str) -> Answer {
        send(
            &self.app().await,
            call(
                tool,
                if tool == "keyed" {
                    r#"{"operation_key":"k"}"#
                } else {
                    "{}"
                },
            ),
        )
        .await
    }
}

pub fn mount(mcp: Mcp) -> Router {
    Router::new().route_service("/mcp", mcp)
}
