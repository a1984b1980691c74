//! How the console meets its host: the path, the sign-in and the function that names ids.

use axum::Router;
use axum::http::{Request, StatusCode};
use axum::response::IntoResponse;
use toolroute_ledger::console::{Console, Person, Subject};

use super::super::{Bank, Database, asked, catalog};
use super::{BO, PATH, Site, console};

#[tokio::test]
async fn each_link_leads_to_a_page_wherever_the_console_is_mounted() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    asked(&bank.pay("k").await);
    let pages = || console(&bank).router();

    for (router, first, base) in [
        (pages(), "/", "/"),
        (
            Router::new().nest("/a", Router::new().nest("/b", pages())),
            "/a/b",
            "/a/b",
        ),
        (
            Router::new().nest_service("/actions", pages()),
            "/actions/",
            "/actions",
        ),
        (
            Router::new().nest("/{team}", pages()),
            "/\\evil.test",
            "/%5Cevil.test",
        ),
    ] {
        let site = Site(router);
        let home = site.send(Request::get(first), BO, "").await.text;

        let links: Vec<_> = home.split(" href=\"").skip(1).collect();
        assert!(links.len() > 5, "{home}");
        for (link, _) in links.iter().filter_map(|rest| rest.split_once('"')) {
            assert!(link.starts_with(base), "{link}");
            assert_eq!(
                site.send(Request::get(link), BO, "").await.status,
                200,
                "{link}"
            );
        }
    }
}

#[tokio::test]
async fn someone_who_is_signed_out_is_sent_to_sign_in_or_gets_the_hosts_refusal() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let refusing = |refusal: fn() -> axum::response::Response| {
        let identify = move |_| async move { Err::<Person, _>(refusal()) };
        Site::of(Console::new(
            bank.ledger.clone(),
            catalog::OPERATIONS,
            identify,
        ))
    };
    let site = Site::of(console(&bank).sign_in_at("/login?app=ops"));
    let basic =
        refusing(|| (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]).into_response());
    let worded = refusing(|| (StatusCode::FORBIDDEN, "Staff only").into_response());

    let (link, form) = (
        site.get("", "/actions/a?part=2").await,
        site.post("", "/actions/a/grant", "").await,
    );
    let (challenge, words) = (basic.get("", "").await, worded.get("", "").await);

    let sign_in = format!(
        "/login?app=ops&next={}%2Factions%2Fa",
        PATH.replace('/', "%2F")
    );
    assert_eq!(link.headers["location"], format!("{sign_in}%3Fpart%3D2"));
    assert_eq!(form.headers["location"], format!("{sign_in}%3Funsent%3D1"));
    assert_eq!(
        (challenge.status, &challenge.headers["www-authenticate"]),
        (401, &"Basic".parse().unwrap())
    );
    assert!(challenge.text.contains("Not signed in"));
    assert_eq!((words.status, &*words.text), (403, "Staff only"));
    assert!(!words.headers.contains_key("content-security-policy"));
}

#[tokio::test]
async fn a_card_says_so_when_the_names_could_not_be_had() {
    async fn broken(_: Subject) -> Vec<(String, String)> {
        panic!("the directory is down")
    }
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    asked(&bank.pay("k").await);

    let home = Site::of(console(&bank).name_with(broken)).get(BO, "").await;

    assert!(
        home.text.contains("did not say what the ids stand for"),
        "{home:?}"
    );
}

#[tokio::test]
async fn a_hosts_token_replaces_the_consoles_unless_it_is_short() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let grant = format!("/actions/{}/grant", asked(&bank.pay("k").await));
    let own = Site::of(console(&bank)).form(BO, &grant).await;
    let with_token = |token: &'static str| {
        let identify = move |_| async move {
            Ok::<_, StatusCode>(Person::new("acme", "Bo").with_csrf_token(token))
        };
        Site::of(Console::new(
            bank.ledger.clone(),
            catalog::OPERATIONS,
            identify,
        ))
    };
    let site = with_token("sixteen-letters-and-more");

    assert_eq!(with_token("").post(BO, &grant, "csrf=").await.status, 403);
    assert_eq!(site.post(BO, &grant, &own).await.status, 403);
    assert_eq!(
        site.post(BO, &grant, "csrf=sixteen-letters-and-more")
            .await
            .status,
        303
    );
}
