//! One budget covers all that a model reads, and a result comes in a form that its host can show.

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use fastrand::Rng;
use serde_json::{Value, json};
use toolroute::Mcp;
use toolroute_corpus::count;

use crate::answers::shaping::random_value;
use crate::support::results::{JPEG, PNG, call, call_for_model, call_on, tools};
use crate::support::{Answer, list, send};

/// The text of each item.
fn texts(answer: &Answer) -> Vec<&str> {
    let items = answer.json["result"]["content"].as_array().unwrap();
    items
        .iter()
        .map(|item| item["text"].as_str().unwrap())
        .collect()
}

fn size(answer: &Answer) -> usize {
    texts(answer).concat().len()
}

#[tokio::test]
async fn a_long_list_is_cut_between_items_under_the_budget_for_models() {
    let items =
        Value::from_iter((0..5_000).map(|id| json!({ "id": id, "title": "An ordinary title" })));
    let body = json!({ "items": items, "next": "cursor" }).to_string();

    let cut = call_for_model(body.clone(), "export", json!({})).await;
    let whole = call(body.clone(), "export", json!({})).await;

    let shown: Value = cut.content().parse().unwrap();
    let count = shown["items"].as_array().unwrap().len();
    assert!((39_000..=40_000).contains(&size(&cut)), "{}", size(&cut));
    assert_eq!(
        (&shown["items"][count - 1], &shown["next"]),
        (&items[count - 1], &json!("cursor"))
    );
    assert_eq!(
        cut.note()["cut"],
        json!([{ "pointer": "/items", "shown": count, "of": 5000, "unit": "items" }])
    );
    assert!(
        cut.advice().contains(&format!("{count} of 5000 items"))
            && cut.advice().ends_with("ask for a smaller page.")
    );
    assert_eq!(
        (&cut.facts()["outcome"], whole.content()),
        (&json!("completed"), &*body)
    );
}

#[tokio::test]
async fn the_catalogs_budget_comes_after_output_and_cuts_a_text_where_no_list_helps() {
    let body = json!({ "id": 1, "labels": ["a", "b"], "extra": "é\n🙂".repeat(1_000), "dropped": "x".repeat(9_000) });

    let answer = call(body.to_string(), "create_issue", json!({})).await;

    let kept = answer.structured()["extra"].as_str().unwrap();
    assert!(
        (1_900..=2_000).contains(&size(&answer))
            && body["extra"].as_str().unwrap().starts_with(kept)
    );
    assert_eq!(answer.structured()["labels"], json!(["a", "b"]));
    assert_eq!(
        answer.note()["cut"],
        json!([{ "pointer": "/extra", "shown": kept.chars().count(), "of": 3000, "unit": "characters" }])
    );
    assert!(answer.advice().ends_with("do not repeat it."));
}

#[tokio::test]
async fn a_budget_above_the_default_is_published_for_hosts_that_would_cut_again() {
    let app = Router::new().route_service("/mcp", Mcp::for_models(tools("").await));

    let listed = send(&app, list()).await.json["result"]["tools"].take();

    let raised = listed.as_array().unwrap().iter().filter_map(|tool| {
        Some((
            tool["name"].as_str()?,
            tool["_meta"]["anthropic/maxResultSizeChars"].as_u64()?,
        ))
    });
    assert_eq!(Vec::from_iter(raised), [("find_order", 90_000)]);
}

#[tokio::test]
async fn a_long_error_keeps_its_start_and_its_end() {
    let page = format!(
        "<h1>Bad gateway</h1>{}<p>Ray 7f3</p>",
        "<br>".repeat(275_000)
    );

    let answer = call(
        (StatusCode::BAD_GATEWAY, page),
        "cancel_order",
        json!({ "id": 1 }),
    )
    .await;

    let shown = answer.content();
    assert!(size(&answer) <= 1000, "{}", size(&answer));
    assert!(
        shown.starts_with("<h1>Bad gateway") && shown.ends_with("Ray 7f3</p>"),
        "{shown}"
    );
    assert_eq!(answer.note()["outcome"], "uncertain");
}

#[tokio::test]
async fn a_map_of_many_objects_shows_its_first_members() {
    let map = Value::from_iter((1000..2500).map(|id| {
        (
            id.to_string(),
            json!({ "name": "An ordinary name", "n": id }),
        )
    }));

    let answer = call_for_model(map.to_string(), "export", json!({})).await;

    let shown = answer.content().parse::<Value>().unwrap();
    let count = shown.as_object().unwrap().len();
    assert!(count > 700 && shown["1000"] == map["1000"]);
    assert!(
        answer
            .advice()
            .contains(&format!("{count} of 1500 members"))
    );
}

#[tokio::test]
async fn bytes_that_are_no_image_are_described_to_a_model_and_past_the_budget() {
    let pdf = |size| {
        (
            [("content-type", "application/pdf")],
            [b"%PDF\xff".to_vec(), vec![0; size]].concat(),
        )
    };

    let too_large = call(pdf(2_000_000), "cancel_order", json!({ "id": 1 })).await;
    let for_model = call_for_model(pdf(5), "export", json!({})).await;
    let for_program = call(pdf(5), "export", json!({})).await;

    assert_eq!(
        too_large.content(),
        r#"{"mimeType":"application/pdf","size":2000005}"#
    );
    assert_eq!(
        for_model.content(),
        r#"{"mimeType":"application/pdf","size":10}"#
    );
    assert!(
        for_model
            .advice()
            .contains("a file that you cannot be shown")
    );
    assert_eq!(for_program.json["result"]["content"][0]["type"], "resource");
}

#[tokio::test]
async fn an_images_type_comes_from_its_signature() {
    for (stated, body, item) in [
        (Some("image/png"), JPEG, ["image", "image/jpeg"]),
        (None, JPEG, ["image", "image/jpeg"]),
        (
            Some("application/octet-stream"),
            PNG,
            ["image", "image/png"],
        ),
        (
            Some("image/png"),
            &b"<html>\xff"[..],
            ["resource", "application/octet-stream"],
        ),
    ] {
        let answer = move |_| {
            let mut response = axum::response::Response::new(axum::body::Body::from(body));
            response.headers_mut().extend(
                stated.map(|stated| (axum::http::header::CONTENT_TYPE, stated.parse().unwrap())),
            );
            response
        };
        let tools = crate::support::results::tools_with(|api| api, answer).await;

        let answer = call_on(Mcp::new(tools), "export", json!({})).await;

        let first = &answer.json["result"]["content"][0];
        let media_type = first
            .get("mimeType")
            .unwrap_or(&first["resource"]["mimeType"]);
        assert_eq!([&first["type"], media_type], item);
    }
}

#[tokio::test]
async fn all_the_text_of_any_result_fits_the_budget_and_json_stays_valid() {
    let (mut rng, mut cut) = (Rng::with_seed(25), 0);
    for _ in 0..count(300, 20_000) {
        let status = StatusCode::from_u16(
            *rng.choice(&[200, 200, 202, 307, 400, 404, 500, 502])
                .unwrap(),
        )
        .unwrap();
        let part = |rng: &mut Rng| match rng.u8(..4) {
            0 => Value::from_iter((0..rng.u64(..300)).map(|n| (1 << 60) + n)),
            1 => Value::from_iter(
                (0..rng.usize(..300)).map(|n| (format!("{n}{}", "/é".repeat(rng.usize(..90))), n)),
            ),
            _ => random_value(rng, 4),
        };
        let body = match rng.u8(..4) {
            0 => part(&mut rng),
            _ => Value::from_iter(
                ["id", "labels", "extra", "message", "errors", "comments"]
                    .map(|name| (name, part(&mut rng))),
            ),
        };
        let is_json = rng.u8(..5) > 0;
        let text = if is_json {
            body.to_string()
        } else {
            format!("<p>{body}")
        };
        let mut headers = HeaderMap::new();
        for name in rng
            .clone()
            .choose_multiple(["link", "location", "etag"], rng.usize(..4))
        {
            headers.insert(
                name,
                format!("/{}", "\"".repeat(rng.usize(..1500)))
                    .parse()
                    .unwrap(),
            );
        }
        let (tool, answer) = (
            *rng.choice(&["create_issue", "add_labels"]).unwrap(),
            (status, headers, text),
        );

        let answer = match rng.bool() {
            true => call_for_model(answer, tool, json!({})).await,
            false => call(answer, tool, json!({})).await,
        };

        assert!(
            size(&answer) <= 2000,
            "{} bytes: {}",
            size(&answer),
            answer.text
        );
        let is_valid = |text: &&str| text.parse::<Value>().is_ok();
        assert!(
            texts(&answer)[usize::from(!is_json)..].iter().all(is_valid),
            "{}",
            answer.text
        );
        assert!(answer.structured().to_string().len() <= 2000);
        cut += usize::from(answer.text.contains("was cut"));
    }
    assert!(cut > 50, "{cut}");
}
