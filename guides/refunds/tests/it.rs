//! What the guide promises.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::{Request, StatusCode};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use refunds::AppState;
use serde_json::{Value, json};
use tower::ServiceExt;

const AGENT: &str = "Bearer agent-demo";
/// `ann:demo`.
const ANN: &str = "Basic YW5uOmRlbW8=";
const URL: &str = "https://pay.test";

#[derive(Clone)]
struct Shop(Router, AppState, Arc<tempfile::TempDir>);

impl Shop {
    async fn open() -> Self {
        Self::with(PrometheusBuilder::new().build_recorder().handle()).await
    }

    async fn with(metrics: PrometheusHandle) -> Self {
        Self::in_folder(tempfile::tempdir().unwrap().into(), metrics).await
    }

    async fn in_folder(folder: Arc<tempfile::TempDir>, metrics: PrometheusHandle) -> Self {
        let state = AppState::open(folder.path(), URL.into(), metrics)
            .await
            .unwrap();
        Self(refunds::app(state.clone()).await.unwrap(), state, folder)
    }

    async fn execute(&self, sql: &'static str) {
        sqlx::raw_sql(sql).execute(&self.1.database).await.unwrap();
    }

    async fn send(
        &self,
        route: &str,
        token: &str,
        site: &str,
        body: Value,
    ) -> (StatusCode, String) {
        let (method, path) = route.split_once(' ').unwrap();
        let (kind, body) = match body {
            Value::String(form) => ("application/x-www-form-urlencoded", form),
            json => ("application/json", json.to_string()),
        };
        let request = (Request::builder().method(method).uri(path))
            .header("authorization", token)
            .header("content-type", kind)
            .header("sec-fetch-site", site)
            .body(Body::from(body));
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

    async fn get(&self, path: &str) -> String {
        self.send(&format!("GET {path}"), ANN, "none", Value::Null)
            .await
            .1
    }

    /// Sends a form of one of Ann's pages in the console. A page that no longer has a form gives `None`.
    async fn submit(
        &self,
        page: &str,
        form: &str,
        fields: &str,
        token: &str,
        site: &str,
    ) -> Option<StatusCode> {
        let html = self.get(page).await;
        let csrf = html
            .split_once(r#"name="csrf" value=""#)?
            .1
            .split('"')
            .next()?;
        let (route, fields) = (
            format!("POST {page}/{form}"),
            format!("csrf={csrf}{fields}"),
        );
        Some(self.send(&route, token, site, fields.into()).await.0)
    }

    async fn grant(&self, waiting: &Value, token: &str, site: &str) -> u16 {
        let page = waiting["approval_url"]
            .as_str()
            .unwrap()
            .strip_prefix(URL)
            .unwrap();
        self.submit(page, "grant", "", token, site)
            .await
            .unwrap()
            .as_u16()
    }

    /// Waits until the API's own row of the one refund has this state.
    async fn row_becomes(&self, state: &str) {
        while self
            .get("/payments/pay_1/refunds")
            .await
            .parse::<Value>()
            .unwrap()[0]["state"]
            != state
        {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    fn paid(&self) -> usize {
        self.1.provider.paid.lock().unwrap().len()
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
    let page = format!(
        "GET /console/actions/{}",
        waiting["action_id"].as_str().unwrap()
    );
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
async fn a_card_has_the_customer_and_the_dollars_and_outlasts_a_restart() {
    let shop = Shop::open().await;
    shop.refund(refund_of(905)).await;
    let waiting = shop.refund(refund_of(25_000)).await;
    shop.1.ledger.close().await;

    let shop = Shop::in_folder(shop.2, shop.1.metrics).await;

    let card = format!(
        "/console/actions/{}",
        waiting["action_id"].as_str().unwrap()
    );
    for (path, words) in [
        (
            &*card,
            ["Dana Reyes", "$250.00", "$649.00 for Standing desk"],
        ),
        ("/console/operations", ["Dana Reyes", "$9.05", "completed"]),
        ("/payments", ["Dana Reyes", "64900", "63995"]),
    ] {
        let page = shop.get(path).await;
        assert!(words.iter().all(|word| page.contains(word)), "{page}");
    }
    assert_eq!(shop.grant(&waiting, ANN, "same-origin").await, 303);
    assert_eq!(shop.refund(refund_of(25_000)).await["state"], "completed");
}

#[tokio::test]
async fn no_more_is_refunded_than_was_paid() {
    let shop = Shop::open().await;
    let refund = async |payment: &str, cents: u32| {
        let arguments = json!({ "payment_id": payment, "amount_cents": cents, "reason": "Dim" });
        shop.refund(arguments).await["code"].clone()
    };

    let codes = [
        refund("pay_3", 4000).await,
        refund("pay_3", 551).await,
        refund("pay_9", 1).await,
        refund("pay_3", 550).await,
    ];

    assert_eq!(
        json!(codes),
        json!([null, "not_refundable", "not_refundable", null])
    );
    assert_eq!(shop.paid(), 2);
}

#[tokio::test]
async fn the_feed_is_followed_through_errors_of_the_database() {
    // Each takes away what one statement needs: the first read, a row's update, the cursor's, and the ledger's feed.
    for (damage, repair) in [
        (
            "ALTER TABLE feed RENAME TO gone",
            "ALTER TABLE gone RENAME TO feed",
        ),
        (
            "CREATE TRIGGER fault BEFORE UPDATE ON refunds BEGIN SELECT RAISE(ABORT, 'no'); END",
            "DROP TRIGGER fault",
        ),
        (
            "CREATE TRIGGER fault BEFORE UPDATE ON feed BEGIN SELECT RAISE(ABORT, 'no'); END",
            "DROP TRIGGER fault",
        ),
        (
            "ALTER TABLE toolroute_changes RENAME TO gone",
            "ALTER TABLE gone RENAME TO toolroute_changes",
        ),
    ] {
        let (shop, notices) = (Shop::open().await, Mutex::new(Vec::new()));
        shop.refund(refund_of(20_000)).await;
        shop.refund(refund_of(500)).await;
        shop.execute(damage).await;
        let repairing = async {
            tokio::time::sleep(Duration::from_millis(1200)).await;
            assert!(
                shop.get("/payments/pay_1/refunds")
                    .await
                    .contains("running")
            );
            shop.execute(repair).await;
            shop.row_becomes("completed").await;
        };

        tokio::select! {
            ended = refunds::follow(&shop.1, |_, notice| notices.lock().unwrap().push(notice)) => panic!("{damage}: {ended:?}"),
            repaired = tokio::time::timeout(Duration::from_secs(120), repairing) => repaired.unwrap(),
        }

        assert_eq!(notices.lock().unwrap().len(), 1, "{damage}");
    }
}

#[tokio::test]
async fn a_second_refund_takes_a_persons_allowance() {
    let shop = Shop::open().await;
    shop.refund(refund_of(500)).await;
    let refused = shop.refund(refund_of(500)).await;

    let page = format!(
        "/console/operations/{}",
        refused["operation_id"].as_str().unwrap()
    );
    let allowed = shop
        .submit(&page, "allow-repeat", "&allowances=0", ANN, "same-origin")
        .await;
    assert_eq!(allowed, Some(StatusCode::SEE_OTHER));

    shop.refund(refund_of(500)).await;
    assert_eq!(
        (&shop.refund(refund_of(500)).await["code"], shop.paid()),
        (&json!("duplicate_operation"), 2)
    );
}

#[tokio::test]
async fn an_approver_is_told_and_the_rows_follow_the_ledger() {
    let (shop, notices) = (Shop::open().await, Mutex::new(Vec::new()));
    let notify =
        |merchant: &str, notice| notices.lock().unwrap().push((merchant.to_owned(), notice));
    let follow_until = async |state| {
        let following =
            tokio::time::timeout(Duration::from_secs(120), refunds::follow(&shop.1, notify));
        tokio::select! {
            ended = following => panic!("{ended:?}"),
            () = shop.row_becomes(state) => {}
        }
    };
    let waiting = shop.refund(refund_of(20_000)).await;
    shop.grant(&waiting, ANN, "same-origin").await;
    shop.1.provider.loses_answers.store(true, Ordering::Relaxed);
    shop.send(
        "POST /payments/pay_1/refunds",
        AGENT,
        "none",
        json!({ "amount_cents": 20_000, "reason": "<b>Broken</b>" }),
    )
    .await;

    follow_until("uncertain").await;
    let page = format!(
        "/console/operations/{}",
        shop.1.ledger.uncertain(None).await.unwrap().operations[0].id
    );
    let decided = shop
        .submit(
            &page,
            "decide",
            "&holder=1&finding=happened&effect=re_1&note=Seen",
            ANN,
            "same-origin",
        )
        .await;
    assert_eq!(decided, Some(StatusCode::SEE_OTHER));
    follow_until("completed").await;

    let notice = format!(
        "A refund waits for you: {}",
        waiting["approval_url"].as_str().unwrap()
    );
    assert_eq!(*notices.lock().unwrap(), [("acme".to_owned(), notice)]);
}

#[tokio::test]
async fn the_metrics_count_calls_and_what_waits_and_name_no_caller() {
    // The test has one thread, so this recorder gets no other test's calls.
    let recorder = PrometheusBuilder::new().build_recorder();
    let _recording = metrics::set_default_local_recorder(&recorder);
    let shop = Shop::with(recorder.handle()).await;
    shop.refund(refund_of(100)).await;
    shop.refund(refund_of(20_000)).await;
    shop.1.provider.loses_answers.store(true, Ordering::Relaxed);
    let call = |name| json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": refund_of(200) } });
    for name in ["refund_payment", "made_up"] {
        shop.send("POST /mcp", AGENT, "none", call(name)).await;
    }

    let scrape = shop.get("/metrics").await;

    for line in [
        r#"toolroute_calls_total{tool="refund_payment",channel="mcp",outcome="completed"} 1"#,
        r#"toolroute_calls_total{tool="refund_payment",channel="mcp",outcome="rejected"} 1"#,
        r#"toolroute_calls_total{tool="refund_payment",channel="mcp",outcome="uncertain"} 1"#,
        r#"toolroute_calls_total{tool="(unknown)",channel="mcp",outcome="rejected"} 1"#,
        r#"toolroute_call_duration_seconds_count{tool="refund_payment"} 3"#,
        "toolroute_calls_in_flight 0",
        "toolroute_pending_actions 1",
        "toolroute_uncertain_operations 1",
    ] {
        assert!(
            scrape.lines().any(|found| found == line),
            "{line} is not in:\n{scrape}"
        );
    }
    assert!(
        !["acme", "pay_1", "made_up", "support-agent"]
            .iter()
            .any(|word| scrape.contains(word))
    );
    let runbook = include_str!("../../../docs/ledger-runbook.md")
        .split("```yaml")
        .nth(1)
        .unwrap();
    let rules = runbook
        .split("```")
        .next()
        .unwrap()
        .split(|character: char| !character.is_alphanumeric() && character != '_');
    let names: Vec<_> = rules
        .filter(|word| word.starts_with("toolroute_"))
        .collect();
    assert!(
        names.len() >= 4
            && names
                .iter()
                .all(|name| scrape.contains(&format!("# TYPE {name} "))),
        "{names:?}"
    );
}

#[test]
fn all_beside_the_api_and_its_sign_in_is_under_120_lines() {
    let files = [
        include_str!("../src/lib.rs"),
        include_str!("../src/follow.rs"),
        include_str!("../src/main.rs"),
    ];
    assert!(files.concat().lines().count() < 120);
}

/// Asks for one refund until it reads that the refund is paid, and sometimes even after that.
/// Gives the answers that it got, lost ones too.
async fn refund_carelessly(shop: Shop, number: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(number);
    let mut arguments = refund_of(random.u32(1..13_000));
    arguments["payment_id"] = format!("pay_{number}").into();
    let (mut answers, mut last) = (Vec::new(), Value::Null);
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
            0 => Duration::from_millis(random.u64(..3)),
            _ => Duration::from_secs(120),
        };
        let Ok(answer) = tokio::time::timeout(patience, shop.refund(arguments.clone())).await
        else {
            answers.push("hung up".to_owned());
            continue;
        };
        let code = answer["code"].as_str().unwrap_or("paid");
        // In process, all its tries would fit into one slow write of the first.
        if answer["state"] == "running" {
            tokio::time::sleep(Duration::from_millis(attempt / 10)).await;
        }
        last = answer.clone();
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
    panic!("refund {number} was never confirmed: {answers:?}, and at last {last}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_careless_client_is_paid_each_refund_exactly_once() {
    let refunds = if std::env::var_os("TOOLROUTE_SOAK").is_some() {
        1000
    } else {
        40
    };
    let shop = Shop::open().await;
    // Each could be refunded many times, so only the ledger keeps it from being paid twice.
    shop.execute(
        "WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 999)
         REPLACE INTO payments SELECT 'pay_' || n, 'A customer', 'An item', 10000000 FROM numbers",
    )
    .await;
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
    let paid = shop.1.provider.paid.lock().unwrap();
    let mut payments: Vec<u64> = paid
        .iter()
        .map(|payment_id| payment_id[4..].parse().unwrap())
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
        include_str!("../src/follow.rs"),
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
