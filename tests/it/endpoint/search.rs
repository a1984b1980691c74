//! A searchable view: what it lists, what a search finds, and what each call tool may call.

use axum::Router;
use axum::extract::Request;
use serde_json::{Value, json};
use toolroute::testing::Coverage;
use toolroute::{Invocation, Mcp, Tools};

use crate::support::scripted::{Scripted, mount};
use crate::support::{Answer, REVISIONS, call, list, post, rpc, send, with};
use crate::trust::logs::logs_of;

fn serve(view: Tools) -> Router {
    mount(Mcp::for_models(view))
}

fn as_tenant(request: Request) -> Request {
    with(request, &[("authorization", "Bearer tenant-7")])
}

fn search(query: &str) -> Request {
    call("search_tools", &json!({ "query": query }).to_string())
}

fn call_by(tool: &str, name: &str, arguments: Value) -> Request {
    call(
        tool,
        &json!({ "name": name, "arguments": arguments }).to_string(),
    )
}

fn body(answer: &Answer) -> Value {
    serde_json::from_str(answer.content()).unwrap()
}

/// Each tool that was found, with the tool that calls it.
fn found(answer: &Answer) -> Vec<String> {
    let line = |tool: &Value| format!("{} by {}", tool["name"], tool["callWith"]).replace('"', "");
    body(answer)["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[tokio::test]
async fn a_view_lists_the_call_tools_that_it_needs_and_each_tool_that_needs_approval() {
    let tools = Scripted::ok().tools().await;
    let (read, write, destructive) = ("call_read_tool", "call_write_tool", "call_destructive_tool");
    for (view, request, expected) in [
        (
            tools.searchable(),
            list(),
            vec![read, write, destructive, "keyed"],
        ),
        (
            tools.searchable(),
            as_tenant(list()),
            vec![read, write, "keyed"],
        ),
        (tools.read_only().searchable(), list(), vec![read]),
        (tools.searchable().read_only(), list(), vec![read]),
        (
            tools.searchable_with(["erase", "usage"]).unwrap(),
            list(),
            vec![read, write, "keyed", "erase", "usage"],
        ),
        (
            tools
                .searchable_with(["erase", "usage"])
                .unwrap()
                .read_only(),
            list(),
            vec![read, "usage"],
        ),
    ] {
        let answer = send(&serve(view), request).await;

        assert_eq!(
            answer.tool_names(),
            [vec!["search_tools"], expected].concat()
        );
    }
}

#[tokio::test]
async fn a_tool_that_is_to_stay_listed_must_be_in_the_view() {
    let tools = Scripted::ok().tools().await;

    let misspelt = tools.searchable_with(["usaeg"]).unwrap_err().to_string();

    assert!(
        misspelt.ends_with("no operation `usaeg`; did you mean `usage`?"),
        "{misspelt}"
    );
    assert!(tools.read_only().searchable_with(["write"]).is_err());
}

#[tokio::test]
async fn a_search_gives_what_a_model_needs_to_call_each_tool() {
    let tools = Scripted::ok().tools().await;
    let (plain, app) = (serve(tools.clone()), serve(tools.searchable()));
    let listed = send(&plain, list()).await.json["result"]["tools"][1].take();
    for revision in REVISIONS {
        let params =
            json!({ "name": "search_tools", "arguments": { "query": "writing", "limit": 2.0 } });

        let answer = send(&app, rpc(revision, "tools/call", params)).await;

        assert_eq!(
            found(&answer),
            ["write by call_write_tool", "keyed by keyed"]
        );
        let best = &body(&answer)["tools"][0];
        assert_eq!(
            (&best["description"], &best["inputSchema"]),
            (&listed["description"], &listed["inputSchema"])
        );
    }
    let limited = call("search_tools", r#"{"query":"writing","limit":1.0}"#);
    assert_eq!(found(&send(&app, limited).await).len(), 1);
}

#[tokio::test]
async fn a_search_finds_only_what_the_scope_and_the_view_may_call() {
    let tools = Scripted::ok().tools().await;
    let (whole, reading) = (
        serve(tools.searchable()),
        serve(tools.searchable().read_only()),
    );

    assert_eq!(
        found(&send(&whole, search("erase")).await),
        ["erase by call_destructive_tool"]
    );
    assert_eq!(
        send(&whole, as_tenant(search("erase"))).await.content(),
        r#"{"tools":[]}"#
    );
    assert_eq!(
        send(&reading, search("erase")).await.content(),
        r#"{"tools":[]}"#
    );
}

#[tokio::test]
async fn each_call_tool_runs_its_own_kind_and_no_other() {
    let api = Scripted::ok();
    let app = serve(api.tools().await.searchable());
    let pairs = [
        ("call_read_tool", "read"),
        ("call_write_tool", "write"),
        ("call_destructive_tool", "erase"),
    ];
    for (tool, _) in pairs {
        for (right_tool, name) in pairs {
            let runs = api.runs();

            let answer = send(&app, call_by(tool, name, Value::Null)).await;

            assert_eq!(
                api.runs() - runs,
                usize::from(tool == right_tool),
                "{tool} {name}"
            );
            assert!(
                tool == right_tool || answer.content().contains(right_tool),
                "{}",
                answer.text
            );
        }
    }
}

#[tokio::test]
async fn a_refused_call_runs_nothing_and_says_what_to_do() {
    let api = Scripted::ok();
    let tools = api.tools().await;
    let app = serve(tools.searchable());
    let long_query = json!({ "query": "a".repeat(1001) }).to_string();
    let huge_query = json!({ "query": "a".repeat(1 << 20) }).to_string();
    for (request, expected) in [
        (
            call_by("call_write_tool", "keyed", json!({ "operation_key": "k" })),
            "call `keyed` directly",
        ),
        (
            call_by("call_read_tool", "nothing", json!({})),
            "Find one with `search_tools`",
        ),
        (
            call_by(
                "call_read_tool",
                "call_write_tool",
                json!({ "name": "write" }),
            ),
            "There is no tool",
        ),
        (
            as_tenant(call_by("call_destructive_tool", "erase", json!({}))),
            "cannot call `erase`",
        ),
        (
            call_by("call_read_tool", "read", json!({ "note": 1 })),
            r#""pointer":"/note""#,
        ),
        (
            call_by("call_read_tool", "read", json!("{}")),
            "must be an object, not a string",
        ),
        (
            call_by("call_write_tool", "update_lock", json!({ "id": "rotate" })),
            "rejected",
        ),
        (
            call("call_read_tool", r#"{"name":"read","note":"x"}"#),
            "inside `arguments`",
        ),
        (
            call("call_read_tool", r#"{"name":"read","n\u0061me":"erase"}"#),
            "is repeated",
        ),
        (call("call_read_tool", "null"), "is required"),
        (call("call_read_tool", "[]"), "must be an object"),
        (call("write", "{}"), "Call `call_write_tool`"),
        (call("search_tools", "{}"), "query"),
        (call("search_tools", r#"{"query":"a","limit":0}"#), "/limit"),
        (call("search_tools", &long_query), "1000"),
        (call("search_tools", &huge_query), "1000"),
    ] {
        let answer = send(&app, request).await;

        assert_eq!(answer.json["result"]["isError"], true, "{}", answer.text);
        let text = format!("{} {}", answer.content(), answer.facts());
        assert!(text.contains(expected), "{text}");
    }
    let reading = serve(tools.read_only().searchable());
    assert!(
        send(&reading, call_by("call_write_tool", "write", json!({})))
            .await
            .code()
            .is_i64()
    );
    let hidden = send(&reading, call_by("call_read_tool", "write", json!({}))).await;
    assert!(hidden.content().contains("There is no tool"));
    assert_eq!(api.runs(), 0);
}

#[tokio::test]
async fn the_router_and_the_span_see_the_real_operation_however_large_its_arguments() {
    let api = Scripted::new(async |request: Request| {
        let name = request
            .extensions()
            .get::<Invocation>()
            .unwrap()
            .operation()
            .name();
        let sent = axum::body::to_bytes(request.into_body(), usize::MAX)
            .await
            .unwrap();
        format!("{name} {}", sent.len())
    });
    let app = serve(api.tools().await.searchable());
    for length in [1, 100_000] {
        let request = call_by(
            "call_write_tool",
            "write",
            json!({ "note": "x".repeat(length) }),
        );

        let log = logs_of(async {
            let expected = format!("write {}", length + r#"{"note":""}"#.len());
            assert_eq!(send(&app, request).await.content(), expected);
        })
        .await;

        assert!(
            log.contains(r#"gen_ai.tool.name="write""#) && !log.contains("call_write_tool"),
            "{log}"
        );
    }
}

#[tokio::test]
async fn a_search_keeps_to_the_budget_and_names_what_it_leaves_out() {
    let api = Scripted::ok();
    let whole = send(&serve(api.tools().await.searchable()), search("write")).await;
    for (budget, shown) in [(whole.content().len(), 2), (whole.content().len() - 1, 1)] {
        let tools = api.builder().max_response_bytes(budget).await.unwrap();

        let answer = send(&serve(tools.searchable()), search("write")).await;

        assert_eq!(found(&answer).len(), shown);
        let note = answer.json["result"]["content"][1]["text"]
            .as_str()
            .unwrap_or_default();
        assert_eq!(
            note.contains("shows 1 of 2 tools. Among those left out: `keyed`. To see one of those"),
            shown == 1,
            "{note}"
        );
    }
}

#[tokio::test]
async fn the_searches_of_a_batch_share_one_limit() {
    let tools = Scripted::ok()
        .builder()
        .max_response_bytes(1000)
        .await
        .unwrap();
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "search_tools", "arguments": { "query": "write" } } });

    let answer = send(
        &serve(tools.searchable()),
        post(json!(vec![message; 8]).to_string()),
    )
    .await;

    assert_eq!(answer.json[0]["result"]["isError"], false);
    assert_eq!(
        answer.json[7]["result"]["_meta"]["toolroute/result"]["code"],
        "overloaded"
    );
}

#[tokio::test]
async fn coverage_reaches_every_operation_of_the_view() {
    let tools = Scripted::ok().tools().await;
    let check = |tools: &Tools| {
        Coverage::new(tools)
            .bearer("admin")
            .bearer("tenant-7")
            .check()
    };

    assert_eq!(
        check(&tools.searchable()).await.unwrap(),
        check(&tools).await.unwrap()
    );
}

/// A catalog whose operations have the view's own names, long groups, and every kind of hint.
mod awkward {
    use super::*;

    echo_api!("search"; search_tools SearchTools, post_letter PostLetter, rename Rename, purge Purge, huge Huge,);

    #[tokio::test]
    async fn the_list_is_under_four_kilobytes_and_its_hints_are_true() {
        let app = serve(api().await.tools.searchable());
        for revision in REVISIONS {
            let answer = send(&app, rpc(revision, "tools/list", json!({}))).await;

            assert!(answer.text.len() < 4000, "{}", answer.text.len());
            let hints = |tool: &Value| {
                ["readOnly", "destructive", "idempotent", "openWorld"]
                    .map(|hint| u8::from(tool["annotations"][format!("{hint}Hint")] == true))
            };
            let tools = answer.json["result"]["tools"].as_array().unwrap();
            assert_eq!(
                tools.iter().map(hints).collect::<Vec<_>>(),
                [[1, 0, 1, 0], [1, 0, 1, 0], [0, 0, 0, 1], [0, 1, 1, 0]]
            );
        }
    }

    #[tokio::test]
    async fn an_operation_with_one_of_the_views_names_is_called_by_a_call_tool() {
        let tools = api().await.tools;

        let request = call_by("call_read_tool", "search_tools", json!({ "brand": "acme" }));
        let answer = send(&serve(tools.searchable()), request).await;

        assert_eq!(body(&answer), json!({ "brand": "acme" }));
        assert!(tools.searchable_with(["search_tools"]).is_err());
    }

    #[tokio::test]
    async fn a_tool_over_the_catalogs_budget_does_not_hide_the_others() {
        let answer = send(&serve(api().await.tools.searchable()), search("huge post")).await;

        assert_eq!(found(&answer), ["post_letter by call_write_tool"]);
        assert!(
            answer
                .text
                .contains("left out: `huge`. No search can show `huge`")
        );
    }

    #[tokio::test]
    async fn output_shapes_the_text_of_a_call_tool_which_has_no_structured_content() {
        let app = serve(api().await.tools.searchable());
        let arguments = json!({ "title": "a", "body": "b", "internal": "c", "include": ["body"] });
        let params = json!({ "name": "call_write_tool", "arguments": { "name": "rename", "arguments": arguments } });

        let answer = send(&app, rpc(REVISIONS[2], "tools/call", params)).await;

        assert_eq!(body(&answer), json!({ "title": "a", "body": "b" }));
        assert_eq!(answer.json["result"].get("structuredContent"), None);
        let best = &body(&send(&app, search("rename")).await)["tools"][0];
        assert!(best["inputSchema"]["properties"]["include"].is_object());
    }
}
