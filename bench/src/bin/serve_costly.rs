//! Serves the operations on which a small call could cost too much.

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path};
use axum::routing::{any, get};

toolroute::catalog!(mod catalog = "costly", state = (), authenticate = "GET /me");
toolroute::mounted!(
    set_role,
    set_share,
    deep_query,
    deep_form,
    many_parts,
    few_lines,
    many_lines,
    unique_lines,
    nested_sets,
    event,
    word,
    report
);

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let routes = catalog::OPERATIONS
        .iter()
        .flat_map(|operation| operation.routes());
    let api = routes.fold(
        Router::new().route("/me", get(())),
        |api, route| match route.path() {
            path @ "/reports/{bytes}" => api.route(
                path,
                get(async |Path(bytes): Path<usize>| "x".repeat(bytes)),
            ),
            path => api.route(path, any(async |_: Bytes| "done")),
        },
    );
    let tools = catalog::tools(api.layer(DefaultBodyLimit::disable()), ());
    let tools = tools.await.map_err(std::io::Error::other)?;
    toolroute_bench::serve(Router::new().route_service("/mcp", toolroute::Mcp::new(tools))).await
}
