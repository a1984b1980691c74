//! Claiming, signing in and signing out, as browsers really send them.

use serde_json::Value;

use super::{Database, assert_shows, open};
use crate::console::{Console, Page};

fn token(page: &Page) -> String {
    assert_eq!(page.status, 200, "{}", page.text);
    page.between(r#"id="owner-token">"#, '<')
}

fn location(page: &Page) -> &str {
    page.headers["location"].to_str().unwrap()
}

on_each_database! {
    async fn a_claim_survives_a_double_click_and_a_reload_but_not_a_sign_out(database: Database) {
        let (customer, _mail) = open(&database).await;
        let mailroom = &customer.mailroom;
        let (_, registered) = mailroom.rest("POST /v1/register", "", Value::Null).await;
        let code = mailroom::claim_code(&mailroom.state, registered["workspace_id"].as_str().unwrap()).await;
        let (browser, fields) = (Console::new(mailroom).await, format!("code={}&name=Ann", code.unwrap()));
        let claim = async |browser: &Console| browser.submit("/console/claim", &fields).await;

        let (first, second) = tokio::join!(claim(&browser), claim(&browser));
        let mut reloading = browser.with_cookie_of(&second);
        let reloaded = claim(&reloading).await;

        assert_eq!([token(&second), token(&reloaded)], [token(&first), token(&first)]);
        assert!(!database.dump(&["owners", "console_sessions"]).await.contains(&token(&first)));
        let elsewhere = Console::signed_in(mailroom, &token(&first)).await;
        assert_shows(&elsewhere.get("/console").await.text, &["Ann"], &[]);
        reloading.follow(&reloaded, "/console").await;
        let out = reloading.submit("/console/sign-out", "").await;
        for browser in [browser.with_cookie_of(&out), browser.with_cookie_of(&second), browser] {
            let refused = claim(&browser).await;
            assert_eq!(refused.status, 403);
            assert_shows(&refused.text, &[], &[&token(&first)]);
        }
    }

    async fn a_double_click_signs_in_and_one_sign_out_ends_it(database: Database) {
        let (customer, _mail) = open(&database).await;
        let (mut browser, password) = (Console::new(&customer.mailroom).await, format!("password={}", customer.seed.owner_token));
        let click = async |browser: &Console| browser.submit("/console/sign-in", &password).await;

        let (first, second) = (click(&browser).await, click(&browser).await);
        let with_first_cookie = browser.with_cookie_of(&first);
        let third = click(&with_first_cookie).await;

        assert_eq!([&first, &second, &third].map(location), ["/console"; 3]);
        browser.follow(&second, "/console").await;
        let out = browser.submit("/console/sign-out", "").await;
        let out_again = browser.with_cookie_of(&out).submit("/console/sign-out", "").await;
        assert_eq!([&out, &out_again].map(location), ["/console/sign-in"; 2]);
        assert_eq!(with_first_cookie.get("/console").await.status, 303);
    }

    async fn a_second_sign_in_ends_the_first_session(database: Database) {
        let (customer, _mail) = open(&database).await;
        let (first, mut second) = (&customer.console, customer.console.clone());

        let again = second.submit("/console/sign-in", &format!("password={}", customer.seed.owner_token)).await;
        second.follow(&again, "/console").await;
        second.submit("/console/sign-out", "").await;

        assert_eq!([first.get("/console").await.status, second.get("/console").await.status], [303; 2]);
    }

    async fn a_link_is_followed_after_sign_in_if_it_is_the_consoles(database: Database) {
        let (customer, _mail) = open(&database).await;
        let (browser, link) = (Console::new(&customer.mailroom).await, "/console/actions/act_1?part=2");

        let form = browser.get(location(&browser.get(link).await)).await;

        assert_eq!(form.between(r#"name="next" value=""#, '"'), link);
        for (next, expected) in [
            (link, link),
            ("//evil.test/console", "/console"),
            ("https://evil.test/console", "/console"),
            ("/console/../v1/usage", "/console"),
            ("/console/%252e%252e/v1", "/console"),
            ("/console?%0D%0Ax:y", "/console"),
        ] {
            let fields = format!("password={}&next={next}", customer.seed.owner_token);
            assert_eq!(location(&browser.submit("/console/sign-in", &fields).await), expected);
        }
    }
}
