//! APIs whose handlers read `Input<T>` and answer with it.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::middleware::{Next, from_fn_with_state};
use serde_json::Value;
use toolroute::{Mcp, ToolsBuilder};

use super::{Answer, call, list, send};

/// An operation's struct, through its serde and schemars impls.
pub struct Typed {
    pub name: &'static str,
    pub round_trip: fn(&str) -> serde_json::Result<Value>,
    pub schema: fn() -> Value,
}

/// Declares `catalog`, an echoing handler for each named operation, and `api()`.
macro_rules! echo_api {
    ($name:literal; $($operation:ident $request:ident,)*) => {
        echo_api!($name, catalog::Scope::Any; $($operation $request,)*);
    };
    ($name:literal, $scope:expr; $($operation:ident $request:ident,)*) => {
        toolroute::catalog!(pub mod catalog = $name, state = ());

        impl axum::extract::FromRequestParts<()> for catalog::Scope {
            type Rejection = ();

            async fn from_request_parts(_: &mut axum::http::request::Parts, _: &()) -> Result<Self, ()> {
                Ok($scope)
            }
        }

        $(
            #[toolroute::handler($operation, catalog = self::catalog)]
            async fn $operation(input: toolroute::Input<catalog::$request>) -> axum::Json<catalog::$request> {
                axum::Json(input.0)
            }
        )*

        pub async fn api() -> crate::support::echo::Echo {
            let typed = vec![$(crate::support::echo::Typed {
                name: stringify!($operation),
                round_trip: |text| serde_json::to_value(serde_json::from_str::<catalog::$request>(text)?),
                schema: || schemars::schema_for!(catalog::$request).to_value(),
            }),*];
            crate::support::echo::Echo::new(catalog::router(), catalog::tools, typed).await
        }
    };
}

/// A REST request, as the router's middleware saw it.
#[derive(Clone, Debug)]
pub struct Seen {
    pub line: String,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

type Log = Arc<Mutex<Vec<Seen>>>;

pub struct Echo {
    pub app: Router,
    pub tools: toolroute::Tools,
    typed: Vec<Typed>,
    log: Log,
}

async fn record(State(log): State<Log>, request: Request, next: Next) -> axum::response::Response {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    log.lock().unwrap().push(Seen {
        line: format!("{} {}", head.method, head.uri),
        headers: head.headers.clone(),
        body: body.to_vec(),
    });
    next.run(Request::from_parts(head, body.into())).await
}

impl Echo {
    pub async fn new(
        router: Router,
        tools: fn(Router, ()) -> ToolsBuilder,
        typed: Vec<Typed>,
    ) -> Self {
        let log = Log::default();
        let api = router.layer(from_fn_with_state(log.clone(), record));
        let tools = tools(api.clone(), ()).await.unwrap();
        Self {
            app: api.route_service("/mcp", Mcp::new(tools.clone())),
            tools,
            typed,
            log,
        }
    }

    pub fn typed(&self, tool: &str) -> &Typed {
        self.typed.iter().find(|typed| typed.name == tool).unwrap()
    }

    /// The answer, and the request that reached the router if one did.
    pub async fn call(&self, tool: &str, arguments: &str) -> (Answer, Option<Seen>) {
        self.log.lock().unwrap().clear();
        let answer = send(&self.app, call(tool, arguments)).await;
        (answer, self.log.lock().unwrap().pop())
    }

    /// The violations of a call that must not reach the router.
    pub async fn refusal(&self, tool: &str, arguments: &str) -> Vec<String> {
        let (answer, seen) = self.call(tool, arguments).await;
        assert!(seen.is_none(), "{seen:?}");
        answer.violations()
    }

    /// The published tools, by name.
    pub async fn published(&self) -> serde_json::Map<String, Value> {
        let tools = send(&self.app, list()).await.json["result"]["tools"].take();
        tools
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| (tool["name"].as_str().unwrap().to_owned(), tool.clone()))
            .collect()
    }
}
