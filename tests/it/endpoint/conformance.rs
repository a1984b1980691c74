//! The official conformance suite, against a fixture catalog.

use std::path::Path;

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::get;
use toolroute::Mcp;

use crate::support::{listen, outside};

toolroute::catalog!(pub mod catalog = "conformance", state = ());
toolroute::mounted!(
    test_simple_text,
    test_error_handling,
    test_image_content,
    test_audio_content,
    test_embedded_resource,
    test_tool_with_progress,
    catalog = self::catalog
);

/// The suite sends no credential.
impl axum::extract::FromRequestParts<()> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(_: &mut Parts, _: &()) -> Result<Self, StatusCode> {
        Ok(Self::Any)
    }
}

/// The suite wants three reports, and a stream begins only after two seconds.
async fn report_progress(progress: toolroute::Progress) -> &'static str {
    for (done, milliseconds) in [(0, 3000), (50, 1000), (100, 0)] {
        progress.report(done, 100);
        tokio::time::sleep(std::time::Duration::from_millis(milliseconds)).await;
    }
    "Done."
}

async fn passes(revision: &str) {
    let media = |media_type: &'static str| get(([("content-type", media_type)], &b"\xffdata"[..]));
    let api = axum::Router::new()
        .route("/text", get("This is a simple text response for testing."))
        .route(
            "/error",
            get((
                StatusCode::UNPROCESSABLE_ENTITY,
                "This tool intentionally returns an error for testing",
            )),
        )
        .route("/progress", get(report_progress))
        .route("/image", get(crate::support::results::PNG))
        .route("/audio", media("audio/wav"))
        .route("/document", media("application/pdf"));
    let tools = catalog::tools(api, ()).await.unwrap();
    // The suite expects its own origin to pass, and the port is known only once it is bound.
    let endpoint = std::sync::Arc::new(std::sync::OnceLock::<Mcp>::new());
    let shared = endpoint.clone();
    let forward = async move |request: axum::extract::Request| {
        tower::ServiceExt::oneshot(shared.get().unwrap().clone(), request).await
    };
    let origin = format!(
        "http://{}",
        listen(axum::Router::new().route("/mcp", axum::routing::any(forward))).await
    );
    endpoint.set(Mcp::new(tools).allow_origin(&origin)).unwrap();
    let interop = Path::new(env!("CARGO_MANIFEST_DIR")).join("interop");
    let scratch = tempfile::tempdir().unwrap();

    let output = tokio::process::Command::new(outside("TOOLROUTE_NODE"))
        .arg(interop.join("node_modules/.bin/conformance"))
        .args([
            "server",
            "--url",
            &format!("{origin}/mcp"),
            "--requirements",
            revision,
            "--expected-failures",
        ])
        .arg(interop.join(format!("conformance/{revision}.yml")))
        .current_dir(&scratch)
        .output()
        .await
        .unwrap();

    println!(
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(output.status.success());
}

#[tokio::test]
#[ignore = "needs the conformance suite"]
async fn the_last_legacy_revision_conforms() {
    passes("2025-11-25").await;
}

#[tokio::test]
#[ignore = "needs the conformance suite"]
async fn the_modern_revision_conforms() {
    passes("2026-07-28").await;
}
