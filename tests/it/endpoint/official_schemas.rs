//! Every kind of answer validates against its revision's official schema.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};
use toolroute::Mcp;

use crate::endpoint::protocol::{batch, wrong_requests};
use crate::support::scripted::{Scripted, mount};
use crate::support::{MODERN, REVISIONS, outside, rpc, send};

struct Official(Value);

impl Official {
    fn of(revision: &str) -> Self {
        Self(
            serde_json::from_slice(
                &std::fs::read(outside("TOOLROUTE_DATA").join(format!("mcp/{revision}.json")))
                    .unwrap(),
            )
            .unwrap(),
        )
    }

    fn faults(&self, name: &str, value: &Value) -> Vec<String> {
        let mut schema = self.0.clone();
        let folder = if schema.get("$defs").is_some() {
            "$defs"
        } else {
            "definitions"
        };
        assert!(schema[folder].get(name).is_some(), "{name}");
        schema["$ref"] = format!("#/{folder}/{name}").into();
        jsonschema::options()
            .should_validate_formats(true)
            .build(&schema)
            .unwrap()
            .iter_errors(value)
            .map(|error| error.to_string())
            .collect()
    }

    fn check(&self, name: &str, value: &Value) {
        assert_eq!(self.faults(name, value), [""; 0], "{name}: {value}");
    }
}

#[tokio::test]
#[ignore = "needs the official schemas"]
async fn every_result_validates() {
    let api = Scripted::new(async |request: axum::extract::Request| {
        match request
            .uri()
            .query()
            .unwrap_or_default()
            .trim_start_matches("note=")
        {
            "empty" => StatusCode::NO_CONTENT.into_response(),
            "error" => (
                StatusCode::TOO_MANY_REQUESTS,
                [("retry-after", "1")],
                r#"{"code":"x"}"#,
            )
                .into_response(),
            "image" => ([("content-type", "image/png")], "x").into_response(),
            "audio" => ([("content-type", "audio/wav")], "x").into_response(),
            "blob" => vec![0xffu8].into_response(),
            _ => "text".into_response(),
        }
    });
    let app = mount(Mcp::new(api.tools().await).specification_errors(true));
    for revision in REVISIONS {
        let official = Official::of(revision);
        let mut cases = vec![("tools/list", json!({}), "ListToolsResult")];
        cases.extend(
            ["text", "empty", "error", "image", "audio", "blob"].map(|note| {
                (
                    "tools/call",
                    json!({ "name": "read", "arguments": { "note": note } }),
                    "CallToolResult",
                )
            }),
        );
        if revision == MODERN {
            cases.push(("server/discover", json!({}), "DiscoverResult"));
        } else {
            cases.extend([
                (
                    "initialize",
                    json!({ "protocolVersion": revision }),
                    "InitializeResult",
                ),
                ("ping", json!({}), "EmptyResult"),
            ]);
        }
        if revision >= REVISIONS[2] {
            cases.push(("tools/call", json!({ "name": "keyed" }), "CallToolResult"));
        }
        for (method, params, name) in cases {
            let answer = send(&app, rpc(revision, method, params)).await.json;

            official.check("JSONRPCMessage", &answer);
            official.check(name, &answer["result"]);
        }
        assert!(
            !official
                .faults(
                    "CallToolResult",
                    &json!({ "content": [{ "type": "image" }] })
                )
                .is_empty()
        );
    }
    Official::of(REVISIONS[0]).check("JSONRPCBatchResponse", &send(&app, batch()).await.json);
}

#[tokio::test]
#[ignore = "needs the official schemas"]
async fn every_error_validates() {
    let app = Scripted::ok().app().await;
    let officials = REVISIONS.map(Official::of);
    for (request, _, code) in wrong_requests() {
        let answer = send(&app, request).await.json;

        // The two oldest schemas have no form for an error whose id could not be read.
        for official in officials
            .iter()
            .take(2)
            .filter(|_| answer.get("id").is_some())
        {
            official.check("JSONRPCError", &answer);
        }
        officials[2..]
            .iter()
            .for_each(|official| official.check("JSONRPCErrorResponse", &answer));
        if code == -32022 {
            officials[3].check("UnsupportedProtocolVersionError", &answer);
        }
    }
}
