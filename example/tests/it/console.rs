//! The owner's console over HTTP: who gets in, and what a pending action shows.

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use serde_json::{Value, json};
use toolroute::agent::ActionState;
use tower::ServiceExt;

use crate::agent::Customer;
use crate::support::Mailroom;

/// A browser's cookie, and the token of its forms.
#[derive(Clone)]
pub struct Console {
    app: Router,
    cookie: String,
    token: String,
}

pub struct Page {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Page {
    pub fn between(&self, start: &str, end: char) -> String {
        let rest = self.text.split_once(start).unwrap().1;
        rest.split_once(end).unwrap().0.to_owned()
    }
}

impl Console {
    pub async fn new(mailroom: &Mailroom) -> Self {
        let (app, cookie, token) = (mailroom.app.clone(), String::new(), String::new());
        let mut console = Self { app, cookie, token };
        console
            .follow(&console.get("/console/sign-in").await, "/console/sign-in")
            .await;
        console
    }

    /// The same browser, with the cookie that `page` sets, and a form from before that.
    pub fn with_cookie_of(&self, page: &Page) -> Self {
        let cookie = page.headers["set-cookie"].to_str().unwrap();
        Self {
            cookie: cookie.split(';').next().unwrap().to_owned(),
            ..self.clone()
        }
    }

    /// Takes the cookie that `page` sets, and the token of the page at `path`.
    pub async fn follow(&mut self, page: &Page, path: &str) {
        *self = self.with_cookie_of(page);
        self.token = self.get(path).await.between(r#"name="csrf" value=""#, '"');
    }

    pub async fn signed_in(mailroom: &Mailroom, owner_token: &str) -> Self {
        let mut console = Self::new(mailroom).await;
        let page = console
            .submit("/console/sign-in", &format!("password=+{owner_token}%0A"))
            .await;
        console.follow(&page, "/console").await;
        console
    }

    async fn send(&self, request: axum::http::request::Builder, body: String) -> Page {
        let request = request
            .header("cookie", format!("other=1; {}", self.cookie))
            .header("content-type", "application/x-www-form-urlencoded");
        let response = self
            .app
            .clone()
            .oneshot(request.body(Body::from(body)).unwrap());
        let (head, body) = response.await.unwrap().into_parts();
        let bytes = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        Page {
            status: head.status.as_u16(),
            headers: head.headers,
            text: String::from_utf8(bytes.into()).unwrap(),
        }
    }

    pub async fn get(&self, path: &str) -> Page {
        self.send(Request::get(path), String::new()).await
    }

    pub async fn submit(&self, path: &str, fields: &str) -> Page {
        self.send(Request::post(path), format!("csrf={}&{fields}", self.token))
            .await
    }
}

#[tokio::test]
async fn only_the_owners_own_form_grants() {
    let customer = Customer::of(Mailroom::new().await).await;
    let (mailroom, owner) = (&customer.mailroom, &customer.console);
    let action = customer
        .propose("send_message", &customer.mail("The owner approves this."))
        .await;
    let grant = format!("/console/actions/{action}/grant");
    let anonymous = Console::new(mailroom).await;
    let stranger = Console::signed_in(mailroom, &mailroom.seed().await.owner_token).await;
    let key = &customer.seed.workspace_key;
    let with_key = Request::post(&grant).header("authorization", format!("Bearer {key}"));
    let from_elsewhere = Request::post(&grant).header("sec-fetch-site", "same-site");

    for (page, status) in [
        (
            anonymous
                .submit("/console/sign-in", &format!("password={key}"))
                .await,
            403,
        ),
        (
            anonymous
                .send(
                    Request::post("/console/sign-in"),
                    format!("password={}", customer.seed.owner_token),
                )
                .await,
            403,
        ),
        (
            anonymous
                .send(with_key, format!("csrf={}", anonymous.token))
                .await,
            303,
        ),
        (stranger.submit(&grant, "").await, 404),
        (
            stranger.get(&format!("/console/actions/{action}")).await,
            404,
        ),
        (owner.send(Request::post(&grant), String::new()).await, 403),
        (
            owner
                .send(Request::post(&grant), format!("csrf={}", stranger.token))
                .await,
            403,
        ),
        (
            owner
                .send(from_elsewhere, format!("csrf={}", owner.token))
                .await,
            403,
        ),
        (owner.get(&grant).await, 405),
    ] {
        assert_eq!(page.status, status, "{}", page.text);
    }
    assert!(!stranger.get("/console").await.text.contains(&action));
    assert_eq!(
        customer
            .actions
            .get(&action)
            .await
            .unwrap()
            .unwrap()
            .state(),
        ActionState::Pending
    );

    assert_eq!(
        owner
            .submit(&format!("/console/actions/{action}/refuse"), "")
            .await
            .status,
        303
    );
    assert_eq!(owner.submit(&grant, "").await.status, 409);
    assert_eq!(
        (customer.resume(&action).await.0, customer.sent().await),
        (403, 0)
    );
}

#[tokio::test]
async fn the_approver_sees_every_character_and_no_markup() {
    let customer = Customer::of(Mailroom::new().await).await;
    let mut mail = customer.mail("s3cret <b>pay\u{202e}\u{200b}\0 me</b>");
    mail["subject"] = "\"><b>".into();
    let call =
        json!({ "tool": "send_message", "arguments": mail, "task": "<b>", "purpose": "</dd><b>" });
    let (_, proposed) = customer.post("calls", call).await;
    let action = proposed["action_id"].as_str().unwrap();
    let story = format!("/console/actions/{action}");

    let pending = customer.console.get("/console").await;
    customer.console.submit(&format!("{story}/grant"), "").await;
    let granted = customer.console.get(&story).await;
    customer.resume(action).await;
    let done = customer.console.get(&story).await;

    let marks = "s3cret &lt;b&gt;pay<mark>U+202E</mark><mark>U+200B</mark><mark>U+0000</mark> me";
    assert!(pending.text.contains(marks), "{}", pending.text);
    assert!(!granted.text.contains("s3cret") && !done.text.contains("s3cret"));
    for page in [pending, granted, done] {
        assert!(page.text.contains("&lt;/dd&gt;") && !page.text.contains("<b>"));
        assert!(
            page.headers["content-security-policy"]
                .to_str()
                .unwrap()
                .contains("frame-ancestors 'none'")
        );
    }
}

#[tokio::test]
async fn large_proposals_are_capped_and_leave_each_page_small() {
    let customer = Customer::of(Mailroom::new().await).await;
    // Each of these characters is shown by its name, which is 19 times as long.
    let mail = |number: usize| {
        let mut mail = customer.mail(&"\u{7f}".repeat(90_000));
        let file = json!({ "filename": format!("last-{number}"), "content_type": "text/plain", "content": "QUJD".repeat(450_000) });
        mail["attachments"] = json!([file]);
        mail
    };
    let small = customer
        .propose("send_message", &customer.mail("Noon?"))
        .await;
    let mut large = String::new();
    for number in 0..8 {
        large = customer.propose("send_message", &mail(number)).await;
    }

    let (status, refusal) = customer.call("send_message", &mail(8)).await;

    assert_eq!(
        (status, &refusal["code"]),
        (429, &json!("too_many_pending_actions"))
    );
    let home = customer.console.get("/console").await.text;
    assert!(
        home.len() < 50_000 && home.contains("Noon?"),
        "{}",
        home.len()
    );
    assert!(home.contains(&format!("{small}/grant")) && !home.contains(&format!("{large}/grant")));

    // The approver can still read all of it.
    let (mut marks, mut has_name) = (0, false);
    for part in 1.. {
        let page = (customer
            .console
            .get(&format!("/console/actions/{large}?part={part}")))
        .await;
        assert!(page.text.len() < 2_000_000 && page.text.contains(&format!("{large}/grant")));
        marks += page.text.matches("U+007F").count();
        has_name |= page.text.contains("last-7");
        if !page.text.contains("Next part") {
            break;
        }
    }
    assert_eq!((marks, has_name), (90_000, true));
}

#[tokio::test]
async fn a_session_ends_with_its_time_its_sign_out_or_a_new_owner() {
    let mailroom = Mailroom::new().await;
    let (_, registered) = mailroom.rest("POST /v1/register", "", Value::Null).await;
    let claim = async |name: &str| {
        let code = mailroom::claim_code(
            &mailroom.state,
            registered["workspace_id"].as_str().unwrap(),
        )
        .await;
        let (mut console, fields) = (
            Console::new(&mailroom).await,
            format!("code={}&name={name}", code.unwrap()),
        );
        let page = console.submit("/console/claim", &fields).await;
        let other = Console::new(&mailroom).await;
        assert_eq!(other.submit("/console/claim", &fields).await.status, 403);
        console.follow(&page, "/console").await;
        (console, page.between(r#"id="owner-token">"#, '<'))
    };

    let ((ann, _), (bob, token)) = (claim("Ann").await, claim("Bob").await);
    let again = Console::signed_in(&mailroom, &token).await;
    again.submit("/console/sign-out", "").await;

    assert!(bob.get("/console").await.text.contains("Bob"));
    assert_eq!(
        [
            ann.get("/console").await.status,
            again.get("/console").await.status
        ],
        [303; 2]
    );
    mailroom
        .execute("UPDATE console_sessions SET expires_at = '2020'")
        .await;
    assert_eq!(bob.get("/console").await.status, 303);
}
