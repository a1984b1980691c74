//! The console with no help from its host. The cookie `who` is `tenant/name`, and only Bo may settle.

mod browser;
mod cards;
mod forms;
mod hosting;
mod records;

use axum::Router;
use axum::body::Body;
use axum::http::{Request, StatusCode, request::Parts};
use toolroute_ledger::console::{Console, Person, Subject};
use tower::ServiceExt;

use super::{Bank, catalog};
use crate::support::Reply;

const PATH: &str = "/ops/eu/console";
const BO: &str = "acme/Bo";

async fn identify(request: Parts) -> Result<Person, StatusCode> {
    let cookie = request
        .headers
        .get("cookie")
        .map(|line| line.to_str().unwrap());
    let who = cookie.and_then(|cookie| cookie.strip_prefix("who=")?.split_once('/'));
    let (tenant, name) = who.ok_or(StatusCode::UNAUTHORIZED)?;
    Ok(Person::new(tenant, name))
}

fn console(bank: &Bank) -> Console {
    let payee = |call: Subject| async move {
        (call.arguments()["to"] == "cy").then_some(("Payee", "Cy Young"))
    };
    Console::new(bank.ledger.clone(), catalog::OPERATIONS, identify)
        .name_with(payee)
        .may_settle(|person| async move { person.name() == "Bo" })
}

/// What a person reads of some HTML, with the address of each link in brackets before it.
fn words(html: &str) -> String {
    let piece = |piece: &str| {
        let (tag, text) = piece.split_once('>').unwrap_or_default();
        match tag.split_once(&format!(" href=\"{PATH}")) {
            Some((_, rest)) => format!("[{}]{text}", rest.split('"').next().unwrap()),
            None if ["dd", "dt"].contains(&tag) => format!(" {text}"),
            None => text.to_owned(),
        }
    };
    let text: String = html.split('<').map(piece).collect();
    text.replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

#[track_caller]
fn assert_says(page: &str, said: &[&str], unsaid: &[&str]) {
    for text in said {
        assert!(page.contains(text), "{text} is missing from {page}");
    }
    for text in unsaid {
        assert!(!page.contains(text), "{text} is in {page}");
    }
}

struct Site(Router);

impl Site {
    fn of(console: Console) -> Self {
        Self(Router::new().nest("/ops/{region}/console", console.router()))
    }

    async fn send(&self, request: axum::http::request::Builder, who: &str, body: &str) -> Reply {
        let request = request.header("cookie", format!("who={who}"));
        let request = request.body(Body::from(body.to_owned())).unwrap();
        let (head, body) = self.0.clone().oneshot(request).await.unwrap().into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            json: serde_json::Value::Null,
            text: String::from_utf8(body.into()).unwrap(),
        }
    }

    async fn get(&self, who: &str, path: &str) -> Reply {
        self.send(Request::get(format!("{PATH}{path}")), who, "")
            .await
    }

    /// The [`words`] of one of Bo's pages.
    async fn read(&self, path: &str) -> String {
        let page = self.get(BO, path).await;
        assert_eq!(page.status, 200, "{page:?}");
        words(&page.text)
    }

    async fn card(&self, action: &str) -> String {
        self.read(&format!("/actions/{action}")).await
    }

    /// Presses the button of the form at `path`, on a fresh page.
    async fn press(&self, who: &str, path: &str, fields: &str) {
        let answer = self
            .post(who, path, &(self.form(who, path).await + fields))
            .await;
        assert_eq!(answer.status, 303, "{answer:?}");
    }

    async fn post(&self, who: &str, path: &str, fields: &str) -> Reply {
        self.send(Request::post(format!("{PATH}{path}")), who, fields)
            .await
    }

    /// The hidden fields of the form at `path`, as the page that has it gives them.
    async fn form(&self, who: &str, path: &str) -> String {
        let page = self.get(who, path.rsplit_once('/').unwrap().0).await.text;
        let start = format!(r#"action="{PATH}{path}">"#);
        let (_, rest) = page.rsplit_once(&start).expect(&page);
        let (form, _) = rest.split_once("</form>").unwrap();
        let field = |rest: &str| {
            rest.split_once("\">")
                .unwrap()
                .0
                .replace("\" value=\"", "=")
        };
        let fields: Vec<_> = form
            .split(r#"type="hidden" name=""#)
            .skip(1)
            .map(field)
            .collect();
        fields.join("&")
    }
}
