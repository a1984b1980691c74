//! What each kind of argument looks like on the wire, and that `Input` reads it back.

use axum::body::{Body, Bytes};
use axum::extract::Multipart;
use axum::http::Request;
use serde_json::{Value, json};

use crate::support::echo::Seen;
use crate::support::{post, send};

echo_api!("wire", catalog::Scope::Tenant { tenant_id: "t 1".into() };
    same_name SameName, search Search, patch Patch, by_id ById, with_suffix WithSuffix, bare_array BareArray,
    bare_string BareString, form Form, supplied Supplied, key_in_body KeyInBody, open Open, notify Notify, nothing Nothing,
);

#[toolroute::handler(upload, catalog = self::catalog)]
async fn upload(mut multipart: Multipart) -> axum::Json<Vec<Value>> {
    let mut parts = Vec::new();
    while let Some(part) = multipart.next_field().await.unwrap() {
        let head = (
            part.name().map(String::from),
            part.file_name().map(String::from),
            part.content_type().map(String::from),
        );
        parts.push(json!([
            head.0,
            head.1,
            head.2,
            part.bytes().await.unwrap().escape_ascii().to_string()
        ]));
    }
    axum::Json(parts)
}

#[toolroute::handler(raw, catalog = self::catalog)]
async fn raw(_: Bytes) {}

/// Calls `tool`, and checks that the handler read `read_back`.
async fn sent_as(tool: &str, arguments: &str, read_back: &str) -> Seen {
    let (answer, seen) = api().await.call(tool, arguments).await;
    assert_eq!(
        answer.content().parse::<Value>().unwrap(),
        read_back.parse::<Value>().unwrap(),
        "{seen:?}"
    );
    seen.unwrap()
}

async fn sent(tool: &str, arguments: &str) -> (String, String) {
    let seen = sent_as(tool, arguments, arguments).await;
    (seen.line, String::from_utf8(seen.body).unwrap())
}

#[tokio::test]
async fn one_name_can_be_in_the_path_and_in_the_body() {
    assert_eq!(
        sent("same_name", r#"{"id":"a","new_id":"b"}"#).await,
        ("PUT /same/a".into(), r#"{"id":"b"}"#.into())
    );
}

#[tokio::test]
async fn a_query_follows_openapis_styles() {
    for (arguments, query) in [
        (r#"{"label":["a,b","c d"]}"#, "?label=a%2Cb&label=c+d"),
        (r#"{"tags":["a,b","c d"]}"#, "?tags=a%2Cb,c+d"),
        (
            r#"{"words":["a","b"],"ids":[1,2]}"#,
            "?words=a%20b&ids=1%7C2",
        ),
        (r#"{"filter":{"state":"open"}}"#, "?filter%5Bstate%5D=open"),
        (r#"{"point":{"x":1.5,"y":-2.5}}"#, "?point=x,1.5,y,-2.5"),
        (r#"{"extra":{"a&b":"c=d"}}"#, "?a%26b=c%3Dd"),
        (
            r#"{"since":"x","q":"","exact":true}"#,
            "?q=&exact=true&DateSent%3E=x",
        ),
        (r#"{"limit":9007199254740993}"#, "?limit=9007199254740993"),
        (r#"{"either":"x"}"#, "?either=x"),
        ("{}", ""),
    ] {
        assert_eq!(
            sent("search", arguments).await,
            (format!("GET /search{query}"), String::new())
        );
    }
}

#[tokio::test]
async fn outside_json_some_values_lose_their_form() {
    assert_eq!(
        sent_as("search", r#"{"limit":10.0}"#, r#"{"limit":10}"#)
            .await
            .line,
        "GET /search?limit=10"
    );
    assert_eq!(
        sent_as("search", r#"{"since":null,"label":[],"tags":[]}"#, "{}")
            .await
            .line,
        "GET /search"
    );
    sent_as("search", r#"{"either":"7"}"#, r#"{"either":7}"#).await;
    sent_as(
        "form",
        r#"{"phone":"1","to":[]}"#,
        r#"{"phone":"1","to":[]}"#,
    )
    .await;
}

#[tokio::test]
async fn a_value_that_its_place_cannot_carry_is_refused() {
    let api = api().await;
    for (tool, arguments, pointer) in [
        ("search", r#"{"words":["a b"]}"#, "/words"),
        ("notify", r#"{"form":[]}"#, "/form"),
        ("notify", r#"{"query":[]}"#, "/query"),
        ("notify", r#"{"header":[]}"#, "/header"),
        ("notify", r#"{"level":null}"#, "/level"),
        ("notify", r#"{"grid":[1,null,3]}"#, "/grid/1"),
        ("notify", r#"{"scope":{"teams":[]}}"#, "/scope/teams"),
        ("search", r#"{"filter":{"a][b":"c"}}"#, "/filter"),
        (
            "supplied",
            r#"{"operation_key":"k","locale":"en\r\nCookie: a=b"}"#,
            "/locale",
        ),
        ("supplied", r#"{"operation_key":"a b"}"#, "/operation_key"),
        (
            "search",
            &format!(r#"{{"q":"{}"}}"#, "x".repeat(70_000)),
            "",
        ),
    ] {
        assert!(api.refusal(tool, arguments).await[0].starts_with(&format!("{pointer} ")));
    }
}

#[tokio::test]
async fn an_open_object_cannot_take_another_values_name() {
    let api = api().await;
    for name in ["limit", "label[]", "filter[state]", "DateSent>"] {
        let refusal = api
            .refusal("search", &json!({ "extra": { name: "1" } }).to_string())
            .await;
        assert_eq!(
            refusal,
            ["/extra uses a name that belongs to another value of this request"]
        );
    }
    for name in ["tenant", "Title"] {
        assert!(
            api.refusal("open", &json!({ name: "other" }).to_string())
                .await[0]
                .contains("belongs to another value")
        );
    }
    assert_eq!(
        sent("open", r#"{"colour":"red","title":"T"}"#).await.1,
        r#"{"Title":"T","tenant":"t 1","colour":"red"}"#
    );
}

#[tokio::test]
async fn null_and_absent_are_different_bodies() {
    for body in [r#"{"name":null}"#, "{}", r#"{"name":"x"}"#] {
        assert_eq!(sent("patch", body).await.1, body);
    }
}

#[tokio::test]
async fn a_path_value_stays_one_segment() {
    for (id, segment) in [
        ("a/b", "a%2Fb"),
        ("a?b=c", "a%3Fb%3Dc"),
        ("a#b", "a%23b"),
        ("50%", "50%25"),
        ("é", "%C3%A9"),
        ("%2e%2e", "%252e%252e"),
        ("a b+", "a%20b%2B"),
    ] {
        assert_eq!(
            sent("by_id", &json!({ "id": id }).to_string()).await.0,
            format!("GET /items/{segment}")
        );
    }
    assert_eq!(
        sent("with_suffix", r#"{"sid":7,"ext":"png"}"#).await.0,
        "GET /calls/7.json/thumb.png"
    );
}

#[tokio::test]
async fn a_path_value_that_moves_is_refused() {
    let api = api().await;
    for id in ["..", ".", "", "a/../b", "../a", "a/.", "a\\..\\b"] {
        assert!(
            api.refusal("by_id", &json!({ "id": id }).to_string()).await[0]
                .starts_with("/id is part of a path")
        );
    }
}

#[tokio::test]
async fn a_payload_is_sent_bare() {
    assert_eq!(
        sent("bare_array", r#"{"items":[9007199254740993,2]}"#)
            .await
            .1,
        "[9007199254740993,2]"
    );
    assert_eq!(
        sent_as(
            "bare_array",
            r#"{"items":[1.0,2e1]}"#,
            r#"{"items":[1,20]}"#
        )
        .await
        .body,
        b"[1,20]"
    );
    assert_eq!(sent("bare_string", "{}").await.1, "");
    let seen = sent_as("bare_string", r#"{"text":"hi"}"#, r#"{"text":"hi"}"#).await;
    assert_eq!(
        (&seen.body[..], &seen.headers["content-type"]),
        (
            &br#""hi""#[..],
            &"application/merge-patch+json".parse().unwrap()
        )
    );
}

const FORM: &str = r#"{"phone":"+1 5&=é","to":["a+b","c"]}"#;

#[tokio::test]
async fn axum_reads_a_form_back_unchanged() {
    use axum::extract::FromRequest;
    let seen = sent_as("form", FORM, FORM).await;
    let request = Request::post("/")
        .header("content-type", &seen.headers["content-type"])
        .body(Body::from(seen.body))
        .unwrap();

    let axum::Form(pairs) = axum::Form::<Vec<(String, String)>>::from_request(request, &())
        .await
        .unwrap();

    assert_eq!(
        json!(pairs),
        json!([["phone", "+1 5&=é"], ["to", "a+b"], ["to", "c"]])
    );
}

#[tokio::test]
#[ignore = "needs Python"]
async fn python_reads_a_form_back_unchanged() {
    let program = "import json, sys, urllib.parse as p; print(json.dumps(p.parse_qs(sys.argv[1], strict_parsing=True)))";
    let body = sent("form", FORM).await.1;

    let output = std::process::Command::new(crate::support::outside("TOOLROUTE_PYTHON_MCP1"))
        .args(["-c", program, &body])
        .output()
        .unwrap();

    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap(),
        json!({ "phone": ["+1 5&=é"], "to": ["a+b", "c"] })
    );
}

#[tokio::test]
async fn multipart_and_raw_bodies_carry_decoded_bytes() {
    let api = api().await;

    let (answer, _) = api
        .call(
            "upload",
            r#"{"file":"AP8=","tags":["a\r\n--b","c"],"options":{"public":true}}"#,
        )
        .await;
    let seen = api.call("raw", r#"{"image":"AP8="}"#).await.1.unwrap();

    let parts = json!([
        ["file", "file", "application/octet-stream", r"\x00\xff"],
        ["tags", null, null, r"a\r\n--b"],
        ["tags", null, null, "c"],
        ["options", null, "application/json", r#"{\"public\":true}"#],
    ]);
    assert_eq!(answer.content().parse::<Value>().unwrap(), parts);
    assert_eq!(
        (
            &seen.body[..],
            seen.headers["content-type"].to_str().unwrap()
        ),
        (&[0, 255][..], "image/png")
    );
}

#[tokio::test]
async fn other_values_give_a_part_its_name_and_type() {
    let api = api().await;
    let parts = async |arguments| {
        api.call("upload_named", arguments)
            .await
            .0
            .content()
            .parse::<Value>()
            .unwrap()
    };

    assert_eq!(
        parts(r#"{"name":"é 1.png","photos":["YQ==","Yg=="],"notes":"c"}"#).await,
        json!([
            ["photos", "é 1.png", "image/png", "a"],
            ["photos", "é 1.png", "image/png", "b"],
            ["notes", null, "text/markdown", "c"],
        ])
    );
    assert_eq!(
        parts(r#"{"photos":["YQ=="]}"#).await,
        json!([["photos", "photos", "image/png", "a"]])
    );
}

#[tokio::test]
async fn a_key_is_a_files_name_only_if_that_is_safe() {
    let arguments = r#"{"files":{"a.txt":"YQ==","../b":"Yg=="}}"#;

    let (answer, _) = api().await.call("upload_any", arguments).await;

    let parts: Value = answer.content().parse().unwrap();
    assert_eq!([&parts[0][1], &parts[1][1]], ["a.txt", "file"]);
}

#[tokio::test]
async fn a_parts_name_or_type_cannot_leave_its_header_or_its_folder() {
    let api = api().await;
    for (argument, text) in [
        ("name", "a\"; name=\"role"),
        ("name", "a\r\nb"),
        ("name", "../a"),
        ("name", ".."),
        ("name", ""),
        ("notes_type", "a/b\r\nX-Role: admin"),
    ] {
        let arguments = json!({ "photos": ["YQ=="], "notes": "c", argument: text });

        let (_, seen) = api.call("upload_named", &arguments.to_string()).await;

        assert!(seen.is_none(), "{arguments}");
    }
}

#[tokio::test]
async fn fixed_values_ids_defaults_and_the_key_are_sent() {
    let seen = sent_as(
        "supplied",
        r#"{"operation_key":"k:1","locale":"de"}"#,
        r#"{"operation_key":"k:1","locale":"de","count":20}"#,
    )
    .await;

    assert_eq!(
        (&*seen.line, &seen.body[..]),
        (
            "POST /tenants/t%201/eu?version=2",
            &br#"{"count":20,"kind":"draft"}"#[..]
        )
    );
    assert_eq!(
        ["idempotency-key", "x-tenant", "accept-language"]
            .map(|name| seen.headers[name].to_str().unwrap()),
        ["k:1", "t 1", "de"]
    );
    assert_eq!(
        sent("key_in_body", r#"{"operation_key":"k"}"#).await.1,
        r#"{"request_id":"k"}"#
    );
    assert!(
        api()
            .await
            .refusal("supplied", r#"{"operation_key":"k","tenant":"other"}"#)
            .await[0]
            .starts_with("/tenant is not a known argument")
    );
}

#[tokio::test]
async fn nothing_is_coerced_or_dropped() {
    let api = api().await;
    for (arguments, violation) in [
        (
            r#"{"limit":"20"}"#,
            "/limit must be an integer, not a string; send it unquoted",
        ),
        (
            r#"{"label":"[\"a\"]"}"#,
            "/label must be an array, not a string; send it unquoted",
        ),
        (
            r#"{"limt":5}"#,
            "/limt is not a known argument; did you mean `limit`?",
        ),
        (
            r#"{"label":["a"],"l\u0061bel":["b"]}"#,
            "/label is repeated; send each key once",
        ),
        (
            r#"{"limit":null}"#,
            "/limit must be an integer, not null; leave it out instead",
        ),
        (
            r#"{"limit":9223372036854775808}"#,
            "/limit must be an integer from -9223372036854775808 to 9223372036854775807",
        ),
        (
            r#"{"q":"\ud800"}"#,
            "/q holds half of a surrogate pair; send whole characters",
        ),
        ("[]", " must be an object, not an array"),
    ] {
        assert_eq!(api.refusal("search", arguments).await, [violation]);
    }
}

#[tokio::test]
async fn absent_null_and_empty_arguments_are_one_call() {
    let api = api().await;
    let absent = send(
        &api.app,
        post(r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"nothing"}}"#),
    )
    .await;
    for arguments in ["null", "{}"] {
        let (answer, seen) = api.call("nothing", arguments).await;

        assert_eq!(
            (answer.text, seen.unwrap().body),
            (absent.text.clone(), Vec::new())
        );
    }
}

#[tokio::test]
async fn input_refuses_a_rest_request_as_a_tool_call_is_refused() {
    let api = api().await;
    for (route, content_type, body, pointer) in [
        ("GET /search?limit=ten", "", "", "/limit"),
        ("GET /search?limit=1&limit=2", "", "", "/limit"),
        ("GET /search?q=%FF", "", "", ""),
        ("GET /items/a?limt=1", "", "", "/limt"),
        ("GET /calls/7.xml/thumb.png", "", "", "/sid"),
        ("PUT /same/a", "application/json", r#"{"id":1}"#, "/id"),
        (
            "PUT /same/a",
            "application/json",
            r#"{"id":"b","id":"c"}"#,
            "/id",
        ),
        (
            "PUT /same/a",
            "application/json",
            r#"{"new_id":"b"}"#,
            "/new_id",
        ),
        ("PUT /same/a", "application/json", r#"{"id":"#, ""),
        ("PUT /same/a", "text/plain", r#"{"id":"b"}"#, ""),
        ("POST /nothing", "application/json", r#"{"a":1}"#, ""),
        ("POST /tenants/t%201/eu", "", "", "/Idempotency-Key"),
    ] {
        let (method, uri) = route.split_once(' ').unwrap();

        let answer = send(
            &api.app,
            Request::builder()
                .method(method)
                .uri(uri)
                .header("content-type", content_type)
                .body(body.into())
                .unwrap(),
        )
        .await;

        assert_eq!(
            (
                answer.status.as_u16(),
                &answer.json["code"],
                &answer.json["violations"][0]["pointer"]
            ),
            (400, &json!("invalid_arguments"), &json!(pointer)),
            "{route}"
        );
    }
}

#[tokio::test]
async fn a_rest_caller_is_told_the_name_and_the_place_to_use() {
    let api = api().await;
    for (uri, form, told) in [
        (
            "/tenants/t%201/eu",
            "",
            "/Idempotency-Key in the header is required",
        ),
        ("/notify", "notifyLevel=high", "/notifyLevel must be"),
        (
            "/notify",
            "level=1",
            "/level does not belong in the body; send it as `notifyLevel` in the body",
        ),
        (
            "/notify",
            "notifyLevl=1",
            "/notifyLevl does not belong in the body; did you mean `notifyLevel`?",
        ),
        (
            "/notify?header=a",
            "",
            "/header does not belong in the query; send it as `header` in the header",
        ),
    ] {
        let request =
            Request::post(uri).header("content-type", "application/x-www-form-urlencoded");

        let answer = send(&api.app, request.body(form.into()).unwrap()).await;

        let [pointer, message] =
            ["pointer", "message"].map(|key| answer.json["violations"][0][key].as_str().unwrap());
        assert!(
            format!("{pointer} {message}").starts_with(told),
            "{}",
            answer.text
        );
    }
}

#[tokio::test]
async fn input_takes_a_quoted_operation_key() {
    let request = Request::post("/tenants/t%201/eu")
        .header("idempotency-key", r#""k""#)
        .body(Body::empty())
        .unwrap();

    assert_eq!(
        send(&api().await.app, request).await.json,
        json!({ "operation_key": "k", "count": 20 })
    );
}
