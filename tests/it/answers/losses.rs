//! A result that shows less than the catalog declares, or something else, says so.

use axum::extract::Request;
use axum::http::StatusCode;
use fastrand::Rng;
use serde_json::{Value, json};
use toolroute::Mcp;
use toolroute_corpus::count;

use crate::support::results::{call, call_for_model, call_on, tools_with};
use crate::trust::logs::logs_of;

#[tokio::test]
async fn an_answer_in_a_wrapper_is_not_shown_as_empty() {
    let answer = call(r#"{"data":{"id":5}}"#, "create_issue", json!({})).await;

    assert_eq!(answer.content(), "{}");
    assert_eq!(answer.note()["missing"], json!(["/id"]));
    assert!(
        answer
            .advice()
            .starts_with("Nothing of the API's answer is shown")
    );
    assert_eq!(answer.structured()["_note"], answer.note());
}

#[tokio::test]
async fn a_redacted_member_that_is_not_declared_excuses_no_empty_result() {
    let answer = call(r#"{"data":{"issues":[]}}"#, "list_issues", json!({})).await;

    assert!(
        answer
            .advice()
            .starts_with("Nothing of the API's answer is shown")
    );
}

#[tokio::test]
async fn a_renamed_member_is_named_at_any_depth_and_an_undeclared_one_is_not() {
    let renamed = r#"{"issues":[{"id":1},{"number":2,"state":"open"}],"next":null}"#;
    let in_union = r#"{"id":1,"event":{"kind":"paid","amount":5}}"#;
    let added = r#"{"issues":[{"id":1,"number":2}],"next":null,"total":1}"#;

    let renamed = call(renamed, "list_issues", json!({})).await;
    let in_union = call(in_union, "create_issue", json!({})).await;

    assert_eq!(renamed.note()["missing"], json!(["/issues/*/id"]));
    assert_eq!(in_union.note()["missing"], json!(["/event/cents"]));
    assert_eq!(
        call(added, "list_issues", json!({})).await.note(),
        Value::Null
    );
}

#[tokio::test]
async fn the_operator_hears_of_each_place_once_and_of_none_of_the_answer() {
    // No other test leaves this member out, and a process logs a place once.
    let answer =
        r#"{"issues":[{"id":1,"comments":[{"replies":[{"replies":"SECRET"}]}]}],"next":null}"#;

    let log = logs_of(async {
        for _ in 0..3 {
            call(answer, "list_issues", json!({})).await;
        }
    })
    .await;

    let warnings: Vec<_> = log
        .lines()
        .filter(|line| line.contains("WARN") && line.contains("a model was shown less"))
        .collect();
    assert_eq!(warnings.len(), 1, "{log}");
    assert!(
        warnings[0].contains("/issues/*/comments/*/replies/*/replies"),
        "{log}"
    );
    assert!(!log.contains("SECRET"));
}

#[tokio::test]
async fn an_error_keeps_its_usual_members_and_those_of_error_output() {
    let body = r#"{"code":"gone","detail":"Archived.","reason":"old","ssn":"078-05-1120"}"#;
    for status in [StatusCode::BAD_REQUEST, StatusCode::INTERNAL_SERVER_ERROR] {
        let usual = call((status, body), "list_issues", json!({})).await;
        let declared = call((status, body), "find_order", json!({ "id": 1 })).await;
        let unlimited = call((status, body), "export", json!({})).await;

        assert_eq!(usual.content(), r#"{"code":"gone","detail":"Archived."}"#);
        assert_eq!(usual.note()["membersWithheld"], json!(["reason", "ssn"]));
        assert_eq!(usual.structured(), &Value::Null);
        assert_eq!(
            declared.content(),
            r#"{"code":"gone","detail":"Archived.","reason":"old"}"#
        );
        assert_eq!(unlimited.content(), body);
    }
}

#[tokio::test]
async fn an_error_of_another_form_shows_no_undeclared_member_either() {
    for body in [
        r#"[{"message":"No.","ssn":"SECRET"}]"#,
        r#"{"ssn":"SECRET""#,
        "\u{feff} {\"ssn\":\"SECRET\"}",
    ] {
        for status in [StatusCode::CONFLICT, StatusCode::FORBIDDEN] {
            let answer = call((status, body), "list_issues", json!({})).await;

            assert!(!answer.text.contains("SECRET"), "{}", answer.text);
        }
    }
}

#[tokio::test]
async fn a_refusal_that_is_no_text_is_withheld_where_errors_are_limited() {
    let refusal = (
        StatusCode::FORBIDDEN,
        [("www-authenticate", "Bearer")],
        &b"{\"ssn\":\"SECRET\xe9\"}"[..],
    );

    let answer = call(refusal, "find_order", json!({ "id": 1 })).await;

    assert_eq!(answer.status, 403);
    assert!(!answer.text.contains("SECRET"));
}

#[tokio::test]
async fn the_first_item_of_an_uncertain_write_says_so_to_a_model() {
    let failing = (StatusCode::BAD_GATEWAY, "try again");

    let answer = call_for_model(failing, "create_issue", json!({})).await;

    let first: Value = answer.content().parse().unwrap();
    assert_eq!(
        [&first["outcome"], &first["answer"]],
        ["uncertain", "try again"]
    );
}

#[tokio::test]
async fn a_large_integer_reaches_a_model_exactly_and_comes_back_in_quotes() {
    let id = "725000000000000123";
    let shown = call_for_model(format!(r#"{{"id":{id}}}"#), "create_issue", json!({})).await;
    let tools = tools_with(|api| api, |request: Request| request.uri().to_string()).await;
    let cancel = async |mcp, id: &str| call_on(mcp, "cancel_order", json!({ "id": id })).await;

    assert_eq!(shown.note()["exactIntegers"], json!({ "/id": id }));
    assert!(shown.advice().ends_with("put it in quotes."));
    let for_models = || Mcp::for_models(tools.clone());
    assert_eq!(
        cancel(for_models(), id).await.content(),
        format!("/orders/{id}/cancel")
    );
    assert_eq!(
        cancel(for_models(), "7").await.facts()["outcome"],
        "rejected"
    );
    assert_eq!(
        cancel(Mcp::new(tools.clone()), id).await.violations().len(),
        1
    );
}

#[tokio::test]
async fn null_from_a_model_means_absent_only_for_a_read() {
    let tools = tools_with(|api| api, |request: Request| request.uri().to_string()).await;
    let (read, write) = (
        json!({ "id": 1, "currency": null }),
        json!({ "id": 1, "reason": null }),
    );

    let found = call_on(Mcp::for_models(tools.clone()), "find_order", read.clone()).await;
    let cancelled = call_on(Mcp::for_models(tools.clone()), "cancel_order", write).await;
    let required = call_on(
        Mcp::for_models(tools.clone()),
        "find_order",
        json!({ "id": null }),
    )
    .await;

    assert_eq!(found.content(), "/orders/1");
    assert_eq!(
        [&cancelled.facts()["outcome"], &required.facts()["outcome"]],
        ["rejected"; 2]
    );
    assert_eq!(
        call_on(Mcp::new(tools), "find_order", read)
            .await
            .violations()
            .len(),
        1
    );
}

#[tokio::test]
async fn work_that_was_only_accepted_and_an_answer_that_was_only_replayed_say_so() {
    let accepted = call((StatusCode::ACCEPTED, "{}"), "upload", json!({})).await;
    let replayed = call(
        ([("idempotent-replayed", "true")], "{}"),
        "upload",
        json!({}),
    )
    .await;

    assert_eq!(
        accepted.advice(),
        "The API accepted the work, which may not be finished yet."
    );
    assert_eq!(
        replayed.advice(),
        "This is the answer of the earlier call. Nothing ran now."
    );
}

/// The pointer of each value within `value`.
fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(members) => members
            .iter()
            .map(|(name, own)| (name.clone(), own))
            .collect(),
        Value::Array(items) => (0..)
            .map(|index: usize| index.to_string())
            .zip(items)
            .collect(),
        _ => Vec::new(),
    };
    for (step, child) in children {
        pointers(child, format!("{at}/{step}"), found);
    }
    found.push(at);
}

/// Changes `answer` as an API's next version might. Gives the pointer of a member that it renamed.
fn drift(rng: &mut Rng, answer: &mut Value) -> Option<String> {
    let mut all = Vec::new();
    pointers(answer, String::new(), &mut all);
    let pointer = rng.choice(all).unwrap();
    let value = answer.pointer_mut(&pointer).unwrap();
    match (rng.u8(..5), &mut *value) {
        (0 | 1, Value::Object(members)) if !members.is_empty() => {
            let name = rng
                .choice(members.keys().cloned().collect::<Vec<_>>())
                .unwrap();
            let moved = members.remove(&name).unwrap();
            members.insert(format!("{name}_v2"), moved);
            return Some(format!("{pointer}/{name}"));
        }
        (2, Value::Object(members)) if members.contains_key("kind") => {
            members["kind"] = "refunded".into()
        }
        (0 | 2, Value::String(_)) => *value = rng.i32(..).into(),
        (0 | 2, _) => *value = value.to_string().into(),
        (3, _) => *value = json!([value]),
        _ => *value = json!({ "data": value }),
    }
    None
}

#[tokio::test]
async fn after_any_change_of_an_answer_each_value_is_still_shown_or_the_note_speaks() {
    const OPTIONAL: [&str; 8] = [
        "score", "created", "labels", "author", "comments", "replies", "event", "state",
    ];
    let created = json!({
        "id": 1, "score": 0.5, "created": "today", "labels": ["a", "b"], "author": { "name": "Ada" },
        "comments": [{ "replies": [{ "replies": [] }] }], "event": { "kind": "paid", "cents": 5 },
    });
    let opened = json!({ "id": 1, "event": { "kind": "opened", "by": "Ada" } });
    let listed = json!({ "issues": [{ "id": 1, "state": "open" }, { "id": 2 }], "next": "/2" });
    let cases = [
        ("create_issue", created),
        ("create_issue", opened),
        ("list_issues", listed),
        ("add_labels", json!(["a", "b"])),
    ];
    let (mut rng, mut noted) = (Rng::with_seed(24), 0);
    for _ in 0..count(400, 20_000) {
        let (tool, before) = rng.choice(&cases).unwrap();
        let shown_before: Value = call(before.to_string(), tool, json!({}))
            .await
            .content()
            .parse()
            .unwrap();
        let mut after = before.clone();
        let renamed = drift(&mut rng, &mut after);

        let answer = call(after.to_string(), tool, json!({})).await;

        if !answer.note().is_null() {
            noted += 1;
            continue;
        }
        let (shown, mut places) = (answer.content().parse::<Value>().unwrap(), Vec::new());
        pointers(&shown_before, String::new(), &mut places);
        let looks_absent = |place: &str| {
            let optional = renamed
                .as_ref()
                .filter(|name| OPTIONAL.contains(&name.rsplit('/').next().unwrap()));
            optional.is_some_and(|name| place.starts_with(name))
        };
        for place in places.iter().filter(|place| !looks_absent(place)) {
            assert!(
                shown.pointer(place).is_some(),
                "{place} is lost in silence: {after} gave {shown}"
            );
        }
    }
    assert!(noted > 200, "{noted}");
}
