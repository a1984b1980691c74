//! The small API that every server of the benchmark puts behind its tools.

use std::collections::HashMap;
use std::io::Read;
use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};

pub const TOKEN: &str = "key-0123456789abcdef";

#[derive(Clone)]
pub struct Tenant(pub String);

#[derive(Clone)]
pub struct Keys(Arc<HashMap<String, Tenant>>);

impl Default for Keys {
    fn default() -> Self {
        Self(Arc::new(HashMap::from([(
            TOKEN.to_owned(),
            Tenant("tenant-1".to_owned()),
        )])))
    }
}

impl Keys {
    pub fn authenticate(&self, headers: &HeaderMap) -> Result<Tenant, StatusCode> {
        let token = headers
            .get("authorization")
            .and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        token
            .and_then(|token| self.0.get(token))
            .cloned()
            .ok_or(StatusCode::UNAUTHORIZED)
    }
}

pub async fn require_key(
    State(keys): State<Keys>,
    mut request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    let tenant = keys.authenticate(request.headers())?;
    request.extensions_mut().insert(tenant);
    Ok(next.run(request).await)
}

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub struct NewItem {
    name: String,
    owner: String,
    quantity: i64,
    tags: Vec<String>,
    active: bool,
    note: Option<String>,
}

#[derive(Serialize)]
struct Line {
    number: usize,
    label: &'static str,
    state: &'static str,
}

#[derive(Serialize)]
struct Item {
    id: String,
    tenant: String,
    lines: Vec<Line>,
}

fn item(id: String, tenant: Tenant, lines: usize) -> Json<Item> {
    let line = |number: usize| Line {
        number,
        label: "A line of the item, with a label of ordinary length",
        state: "in_stock",
    };
    Json(Item {
        id,
        tenant: tenant.0,
        lines: (0..lines).map(line).collect(),
    })
}

/// About 2 KB, serialised for each request.
async fn get_item(Extension(tenant): Extension<Tenant>, Path(id): Path<String>) -> Json<Item> {
    item(id, tenant, 21)
}

async fn get_report(Extension(tenant): Extension<Tenant>, Path(bytes): Path<usize>) -> Json<Item> {
    item("report".to_owned(), tenant, bytes / 96)
}

async fn create_item(
    Extension(tenant): Extension<Tenant>,
    Json(new): Json<NewItem>,
) -> impl IntoResponse {
    (StatusCode::CREATED, item(new.name, tenant, 0))
}

/// The API, with a route for each of `tools` tools.
pub fn api(keys: &Keys, tools: usize) -> Router {
    (0..tools - shapes::MEASURED)
        .fold(Router::new(), |router, index| {
            router.route(&format!("/op{index}"), post(create_item))
        })
        .route("/me", get(()))
        .route("/items", post(create_item))
        .route("/items/{id}", get(get_item))
        .route("/reports/{bytes}", get(get_report))
        .layer(from_fn_with_state(keys.clone(), require_key))
        .with_state(())
}

/// Prints its address, and serves on one thread until standard input closes.
pub async fn serve(app: Router) -> std::io::Result<()> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("{}", listener.local_addr()?);
    std::thread::spawn(|| {
        let _ = std::io::stdin().read(&mut [0]);
        std::process::exit(0)
    });
    axum::serve(
        listener.tap_io(|stream| drop(stream.set_nodelay(true))),
        app,
    )
    .await
}

/// Declares a catalog, and `app()`, which is the API with that catalog's endpoint.
#[macro_export]
macro_rules! served {
    (by_route $name:literal, $tools:literal, $($filler:ident)*) => {
        toolroute::catalog!(pub mod catalog = $name, state = $crate::Keys, authenticate = "GET /me");
        $crate::served!(app $tools, $($filler)*);
    };
    (by_scope $name:literal, $tools:literal, $($filler:ident)*) => {
        toolroute::catalog!(pub mod catalog = $name, state = $crate::Keys);
        $crate::served!(app $tools, $($filler)*);

        impl axum::extract::FromRequestParts<$crate::Keys> for catalog::Scope {
            type Rejection = axum::http::StatusCode;

            async fn from_request_parts(parts: &mut axum::http::request::Parts, keys: &$crate::Keys) -> Result<Self, Self::Rejection> {
                keys.authenticate(&parts.headers).map(|tenant| Self::Tenant { tenant_id: tenant.0 })
            }
        }
    };
    (app $tools:literal, $($filler:ident)*) => {
        toolroute::mounted!(get_item, get_report, create_item, $($filler,)* catalog = self::catalog);

        pub async fn app() -> std::io::Result<axum::Router> {
            app_with(toolroute::Mcp::new).await
        }

        pub async fn app_with(endpoint: fn(toolroute::Tools) -> toolroute::Mcp) -> std::io::Result<axum::Router> {
            let keys = $crate::Keys::default();
            let api = $crate::api(&keys, $tools);
            let tools = catalog::tools(api.clone(), keys).await.map_err(std::io::Error::other)?;
            Ok(api.route_service("/mcp", endpoint(tools)))
        }
    };
}
