//! What the guide promises.

use std::collections::BTreeMap;

use axum::Router;
use axum::body::Body;
use axum::http::{Request, StatusCode};
use refunds::AppState;
use serde_json::{Value, json};
use toolroute_ledger::Ledger;
use tower::ServiceExt;

const AGENT: &str = "Bearer agent-demo";
/// `ann:demo`.
const ANN: &str = "Basic YW5uOmRlbW8=";
const URL: &str = "https://pay.test";

#[derive(Clone)]
struct Shop(Router, AppState);

impl Shop {
    async fn open() -> Self {
        let state = AppState {
            ledger: Ledger::connect("sqlite::memory:").await.unwrap(),
            paid: Default::default(),
        };
        Self(
            refunds::app(state.clone(), URL.into()).await.unwrap(),
            state,
        )
    }

    async fn send(
        &self,
        route: &str,
        token: &str,
        site: &str,
        body: Value,
    ) -> (StatusCode, String) {
        let (method, path) = route.split_once(' ').unwrap();
        let request = (Request::builder().method(method).uri(path))
            .header("authorization", token)
            .header("content-type", "application/json")
            .header("sec-fetch-site", site)
            .body(Body::from(body.to_string()));
        let response = self.0.clone().oneshot(request.unwrap()).await.unwrap();
        let (head, body) = response.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        (head.status, String::from_utf8(body.into()).unwrap())
    }

    /// The JSON that a model reads.
    async fn refund(&self, arguments: Value) -> Value {
        let params = json!({ "name": "refund_payment", "arguments": arguments });
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let (_, text) = self.send("POST /mcp", AGENT, "none", call).await;
        let answer: Value = text.parse().unwrap();
        let text = answer["result"]["content"][0]["text"]
            .as_str()
            .expect(&text);
        text.parse().unwrap()
    }

    async fn grant(&self, waiting: &Value, token: &str, site: &str) -> StatusCode {
        let path = waiting["approval_url"]
            .as_str()
            .unwrap()
            .strip_prefix(URL)
            .unwrap();
        (self
            .send(&format!("POST {path}/grant"), token, site, Value::Null)
            .await)
            .0
    }

    fn paid(&self) -> usize {
        self.1.paid.lock().unwrap().len()
    }
}

fn refund_of(amount_cents: u32) -> Value {
    json!({ "payment_id": "pay_1", "amount_cents": amount_cents, "reason": "<b>Broken</b>" })
}

#[tokio::test]
async fn a_refund_above_100_dollars_waits_for_a_person_and_no_one_else() {
    let shop = Shop::open().await;
    assert_eq!(shop.refund(refund_of(10_000)).await["amount_cents"], 10_000);
    let waiting = shop.refund(refund_of(10_001)).await;
    let page = format!("GET /approvals/{}", waiting["action_id"].as_str().unwrap());
    let (_, page) = shop.send(&page, ANN, "none", Value::Null).await;
    assert!(
        page.contains("10001") && page.contains("&lt;b&gt;Broken"),
        "{page}"
    );

    assert_eq!(shop.grant(&waiting, AGENT, "same-origin").await, 401);
    assert_eq!(shop.grant(&waiting, ANN, "cross-site").await, 403);
    assert_eq!(
        (shop.refund(refund_of(10_001)).await, shop.paid()),
        (waiting.clone(), 1)
    );
    assert_eq!(shop.grant(&waiting, ANN, "same-origin").await, 303);

    assert_eq!(shop.refund(refund_of(10_001)).await["amount_cents"], 10_001);
    let (route, by_hand) = (
        "POST /payments/pay_2/refunds",
        json!({ "amount_cents": 400_000, "reason": "Lost" }),
    );
    assert_eq!(
        shop.send(route, "Bearer reader-demo", "none", by_hand.clone())
            .await
            .0,
        403
    );
    assert_eq!(
        (
            shop.send(route, ANN, "none", by_hand).await.0.as_u16(),
            shop.paid()
        ),
        (201, 3)
    );
}

#[tokio::test]
async fn a_second_refund_takes_a_persons_allowance() {
    let shop = Shop::open().await;
    shop.refund(refund_of(500)).await;
    let refused = shop.refund(refund_of(500)).await;

    let route = format!(
        "POST /operations/{}/allow-repeat",
        refused["operation_id"].as_str().unwrap()
    );
    assert_eq!(
        shop.send(&route, ANN, "same-origin", Value::Null).await.0,
        204
    );

    shop.refund(refund_of(500)).await;
    assert_eq!(
        (&shop.refund(refund_of(500)).await["code"], shop.paid()),
        (&json!("duplicate_operation"), 2)
    );
}

/// Asks for one refund until it reads that the refund is paid, and sometimes even after that.
/// Gives the answers that it got, lost ones too.
async fn refund_carelessly(shop: Shop, number: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(number);
    let mut arguments = refund_of(random.u32(1..13_000));
    arguments["payment_id"] = format!("pay_{number}").into();
    let mut answers = Vec::new();
    for attempt in 0..500 {
        match random.u8(..3) {
            0 => drop(arguments.as_object_mut().unwrap().remove("operation_key")),
            1 => arguments["operation_key"] = format!("key-{number}-{attempt}").into(),
            _ => {}
        }
        if random.bool() {
            arguments["reason"] = format!("Broken, to put it in way {attempt}").into();
        }
        // It hangs up in the middle of some calls, which go on without it.
        let patience = match random.u8(..4) {
            0 => std::time::Duration::from_millis(random.u64(..3)),
            _ => std::time::Duration::from_secs(120),
        };
        let Ok(answer) = tokio::time::timeout(patience, shop.refund(arguments.clone())).await
        else {
            answers.push("hung up".to_owned());
            continue;
        };
        let code = answer["code"].as_str().unwrap_or("paid");
        if random.bool() {
            answers.push(format!("lost: {code}"));
            continue;
        }
        answers.push(code.to_owned());
        match code {
            // This person grants whatever they are shown.
            "approval_required" => drop(shop.grant(&answer, ANN, "same-origin").await),
            _ if (code == "paid" || answer["state"] == "completed") && random.u8(..4) > 0 => {
                return answers;
            }
            _ => {}
        }
    }
    panic!("refund {number} was never confirmed: {answers:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_careless_client_is_paid_each_refund_exactly_once() {
    let refunds = if std::env::var_os("TOOLROUTE_SOAK").is_some() {
        1000
    } else {
        40
    };
    let shop = Shop::open().await;
    let mut answers = BTreeMap::<String, usize>::new();

    for first in (0..refunds).step_by(4) {
        let clients = (first..first + 4).map(|number| refund_carelessly(shop.clone(), number));
        for answer in tokio::task::JoinSet::from_iter(clients)
            .join_all()
            .await
            .concat()
        {
            *answers.entry(answer).or_default() += 1;
        }
    }

    shop.1.ledger.close().await;
    println!("{refunds} refunds: {answers:#?}");
    let paid = shop.1.paid.lock().unwrap();
    let mut payments: Vec<u64> = paid
        .iter()
        .map(|refund| refund.payment_id[4..].parse().unwrap())
        .collect();
    payments.sort_unstable();
    assert_eq!(payments, Vec::from_iter(0..refunds));
    for seen in ["lost: paid", "duplicate_operation", "approval_required"] {
        assert!(answers.contains_key(seen), "{answers:?}");
    }
}

#[test]
fn each_excerpt_of_the_guide_is_in_the_source() {
    let words = |text: &str| text.split_whitespace().collect::<String>();
    let source = words(concat!(
        include_str!("../catalog.yaml"),
        include_str!("../src/lib.rs"),
        include_str!("../src/auth.rs"),
        include_str!("../src/approvals.rs"),
    ));
    let guide = include_str!("../../../docs/approval.md");
    let excerpts = ["```rust,ignore", "```yaml"].map(|fence| guide.split(fence).skip(1));
    let excerpts: Vec<_> = excerpts.into_iter().flatten().collect();
    assert!(excerpts.len() >= 4);
    for excerpt in excerpts {
        let excerpt = excerpt.split("```").next().unwrap();
        assert!(source.contains(&words(excerpt)), "{excerpt}");
    }
}
