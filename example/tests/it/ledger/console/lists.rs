//! Finding a record among many, and addresses that lead nowhere.

use serde_json::Value;

use super::super::mail_server::LAST_LINE;
use super::{Database, Fault, OUTSIDE, assert_shows, open, read, uncertain_send};
use crate::agent::Customer;

/// The address below `/console` of a page's link to `prev` or `next`.
fn neighbour(page: &str, relation: &str) -> Option<String> {
    let (_, rest) = page.split_once(&format!(r#"rel="{relation}" href="/console"#))?;
    Some(rest.split_once('"')?.0.replace("&amp;", "&"))
}

/// The numbers of the subjects on a page.
fn numbers(page: &str) -> Vec<usize> {
    let number = |rest: &str| rest.split_once('<').unwrap().0.parse().unwrap();
    page.split("Number ").skip(1).map(number).collect()
}

/// Pages to the end of a list and back, and gives the numbers that it has.
async fn walk(customer: &Customer, path: &str) -> Vec<usize> {
    let mut pages = vec![read(customer, path).await];
    while let Some(older) = neighbour(pages.last().unwrap(), "next") {
        pages.push(read(customer, &older).await);
    }
    let mut back = pages.last().unwrap().clone();
    for expected in pages.iter().rev().skip(1) {
        back = read(customer, &neighbour(&back, "prev").unwrap()).await;
        assert_eq!(numbers(&back), numbers(expected));
    }
    assert_eq!(neighbour(&back, "prev"), None);
    pages.iter().flat_map(|page| numbers(page)).collect()
}

fn numbered(customer: &Customer, number: usize) -> Value {
    let mut letter = customer.mail("Noon?");
    letter["subject"] = format!("Number {number}").into();
    letter
}

on_each_database! {
    async fn an_uncertain_send_stays_first_behind_120_newer_actions(database: Database) {
        let (customer, mail) = open(&database).await;
        let (action, operation) = uncertain_send(&customer, &mail).await;
        for number in 0..119 {
            customer.propose("send_message", &numbered(&customer, number)).await;
        }
        customer.granted("send_message", &numbered(&customer, 119)).await;

        let home = read(&customer, "").await;

        let counts = ["119</strong> <span>Pending", "1</strong> <span>Uncertain", "1</strong> <span>Live"];
        assert_shows(&home, &counts, &[]);
        assert_shows(home.split_once("Waiting for you").unwrap().0, &[&operation, "Lost reply"], &[]);
        assert_eq!(walk(&customer, "/actions?state=pending").await, Vec::from_iter((0..119).rev()));
        assert_eq!(walk(&customer, "/actions?state=granted&name=send_message&principal=workspace").await, [119]);
        for filter in ["state=refused", "name=delete_inbox", "principal=other"] {
            assert_shows(&read(&customer, &format!("/actions?{filter}")).await, &["No action matches"], &[]);
        }
        let oldest = customer.console.get(&format!("/console?actions={action}~")).await;
        let oldest = customer.console.get(oldest.headers["location"].to_str().unwrap()).await;
        assert_shows(&oldest.text, &["Lost reply"], &["Number"]);
    }

    async fn operations_are_filtered_paged_and_exported(database: Database) {
        let (customer, mail) = open(&database).await;
        uncertain_send(&customer, &mail).await;
        for number in 0..30 {
            let mut letter = numbered(&customer, number);
            letter["operation_key"] = format!("key-{number}").into();
            customer.mailroom.json(&customer.seed.workspace_key, "send_message", letter).await;
        }

        assert_eq!(walk(&customer, "/operations?channel=mcp&from=2020-01-01&to=9999-01-01&task=").await, Vec::from_iter((0..30).rev()));
        for filter in ["state=uncertain", "channel=agent", "task=chat-1"] {
            let page = read(&customer, &format!("/operations?{filter}")).await;
            assert_shows(&page, &["Lost reply", &format!("/console/operations.csv?{filter}")], &["Number"]);
            assert_shows(&read(&customer, &format!("/operations.csv?{filter}")).await, &["Lost reply"], &["Number"]);
        }
        for filter in ["to=2020-01-01", "to=0001-01-01", "from=9999-01-01", "name=delete_inbox", "principal=other", "reference=none"] {
            assert_shows(&read(&customer, &format!("/operations?{filter}")).await, &["No operation matches"], &[]);
        }
        assert_eq!(read(&customer, "/operations.csv").await.matches("send_message").count(), 31);
    }

    async fn an_inbox_that_is_deleted_over_rest_is_listed(database: Database) {
        let (customer, _mail) = open(&database).await;
        let (seed, route) = (&customer.seed, format!("DELETE /v1/inboxes/{}", customer.seed.inbox_id));

        let (status, _) = customer.mailroom.rest(&route, &seed.workspace_key, Value::Null).await;

        assert!(status.is_success());
        for path in ["", "/operations?channel=rest"] {
            assert_shows(&read(&customer, path).await, &[">delete_inbox</a>", &seed.inbox_id[seed.inbox_id.len() - 6..], "through REST"], &[]);
        }
    }

    async fn a_send_is_found_by_the_mail_servers_reply_and_a_refused_one_has_its_code(database: Database) {
        let (customer, mail) = open(&database).await;
        for (number, fault) in [Fault::Answer(LAST_LINE, "250 OK id=1tQx4B-00"), Fault::Answer("RCPT", "550 No such user")].into_iter().enumerate() {
            let mut letter = numbered(&customer, number);
            (letter["to"], letter["operation_key"]) = (serde_json::json!([OUTSIDE]), number.to_string().into());
            mail.set(fault);
            let _ = customer.mailroom.call(&customer.seed.workspace_key, "send_message", letter).await;
        }

        let found = customer.console.get("/console/search?q=OK+id%3D1tQx4B-00").await;
        let found = customer.console.get(found.headers["location"].to_str().unwrap()).await;
        assert_eq!(numbers(&found.text), [0]);
        let explained = ["Failed: ran, and", "Rejected: turned down", r#"href="/console/operations?state=rejected&amp;name=send_message""#];
        assert_shows(&read(&customer, "/operations?state=failed&name=send_message").await, &explained, &["Number"]);
        for path in ["/operations?state=rejected", "/operations.csv?state=rejected"] {
            assert_shows(&read(&customer, path).await, &["Number 1", "provider_refused"], &[]);
        }
    }

    async fn a_row_of_a_deletion_names_its_inbox_even_once_that_is_gone(database: Database) {
        let (customer, _mail) = open(&database).await;
        let shown = [&*customer.seed.inbox_address, "Destroys data"];
        let action = customer.propose("delete_inbox", &serde_json::json!({ "inbox_id": customer.seed.inbox_id })).await;
        assert_shows(&read(&customer, "/actions?state=pending").await, &shown, &[]);

        customer.console.submit(&format!("/console/actions/{action}/grant"), "").await;
        customer.resume(&action).await;

        for list in ["/actions", "/operations"] {
            assert_shows(&read(&customer, list).await, &shown, &[]);
        }
    }

    async fn a_wrong_address_gets_a_readable_page(database: Database) {
        let (customer, mail) = open(&database).await;
        let (action, operation) = uncertain_send(&customer, &mail).await;
        let huge = u64::MAX;

        for (path, status, words) in [
            ("/nope".to_owned(), 404, "no such page"),
            ("/actions/%00%ff".to_owned(), 404, "no such page"),
            ("/operations/op_1".to_owned(), 404, "no such page"),
            (format!("/operations/{operation}?attempt=x"), 400, "must be a whole number"),
            (format!("/operations/{operation}?attempt={huge}"), 200, "First attempts"),
            (format!("/actions/{action}?part=-1"), 400, "must be a whole number"),
            (format!("/actions/{action}/grant"), 405, "Nothing changed"),
            ("/actions?state=x".to_owned(), 400, "pending, granted or refused"),
            ("/actions?after=%00&name=%00%3Cb%3E&principal=%ff".to_owned(), 200, "No action matches"),
            ("/operations?before=%00&name=%00%3Cb%3E&channel=%ff".to_owned(), 200, "No operation matches"),
            ("/operations?from=soon".to_owned(), 400, "must be a date"),
            ("/operations.csv?to=9999-12-31".to_owned(), 400, "must be a date"),
        ] {
            let page = customer.console.get(&format!("/console{path}")).await;

            assert_eq!(page.status, status, "{path}: {}", page.text);
            assert_shows(&page.text, &["<!DOCTYPE html>", r#"href="/console""#, words], &["<b>"]);
        }
    }
}
