//! `check --search`, and through it the ranking that servers use.

use std::path::Path;

use serde_json::Value;
use toolroute_codegen::__private::load_text;
use toolroute_model::search::Index;

use crate::support::{Folder, assert_has, run, workspace};

const CATALOG: &str = "
version: 1
name: shop
operations:
  list_orders:
    description: Lists orders, which a customer may cancel or a clerk may refund.
    sensitivity: read
    input:
      state: { type: string, enum: [open, backordered], description: 'See [this](https://docs.test/zebra).' }
    rest: GET /orders
  cancel_order: { description: 取消订单, sensitivity: write, rest: POST /cancellations }
  refund_order: { description: Returns the money., sensitivity: write, keywords: [chargeback], rest: POST /refunds }
  create_repo: { description: Starts a code store., sensitivity: write, rest: POST /repos }
  delete_repo: { description: Ends a code store., sensitivity: destructive, rest: DELETE /repos }
  me: { description: 查看当前用户, sensitivity: read, rest: GET /me }
";

fn check(options: &[&str]) -> crate::support::Run {
    Folder::with(&[("catalog.yaml", CATALOG)]).run(&[&["check"], options].concat())
}

fn found(query: &str) -> Vec<String> {
    let mut output: Value =
        serde_json::from_str(&check(&["--format", "json", "--search", query]).stdout).unwrap();
    serde_json::from_value(output["found"].take()).unwrap()
}

#[test]
fn the_best_match_comes_first() {
    for (why, query, best) in [
        ("a name outweighs a description", "refund", "refund_order"),
        ("words are stemmed", "Cancelling my orders", "cancel_order"),
        ("keywords count", "chargebacks", "refund_order"),
        ("an argument's values count", "backordered", "list_orders"),
        ("verbs have synonyms", "remove a repo", "delete_repo"),
        (
            "a word matches its short form",
            "repositories",
            "create_repo",
        ),
        ("text needs no spaces", "我想取消这个订单", "cancel_order"),
        ("a name can be a stop word", "me", "me"),
        (
            "a name that is spelt out wins",
            "refund the money, or list_orders",
            "list_orders",
        ),
    ] {
        assert_eq!(
            found(query).first().map(String::as_str),
            Some(best),
            "{why}"
        );
    }
}

#[test]
fn the_tool_that_finds_an_id_follows_the_match_that_needs_it() {
    let catalog = |route: &str| {
        let text = format!(
            "version: 1\nname: shop\noperations:
  get_customer_invoices: {{ description: Unpaid., sensitivity: read, input: {{ id: string }}, rest: 'GET {route}' }}
  remind_customer: {{ description: Reminds a customer., sensitivity: write, rest: POST /reminders }}
  search_customers: {{ description: By name., sensitivity: read, rest: GET /people }}"
        );
        let run = Folder::with(&[("catalog.yaml", &text)]).run(&[
            "check",
            "--search",
            "a customer's unpaid invoices",
        ]);
        Vec::from_iter(
            run.stdout
                .lines()
                .map(|line| line.split(' ').nth(1).unwrap().to_owned()),
        )
    };

    assert_eq!(
        catalog("/customers/{id}/invoices"),
        [
            "get_customer_invoices",
            "search_customers",
            "remind_customer"
        ]
    );
    assert_eq!(
        catalog("/customers/invoices/{id}"),
        [
            "get_customer_invoices",
            "remind_customer",
            "search_customers"
        ]
    );
}

#[test]
fn stop_words_links_and_unknown_words_match_nothing() {
    for query in ["which of the", "zebra", "weather", "?"] {
        assert_eq!(found(query), [""; 0], "{query}");
    }
}

#[test]
fn an_author_sees_the_ranking_or_what_to_do() {
    assert_eq!(
        check(&["--search", "delete repo"]).stdout,
        "1. delete_repo  Ends a code store.\n2. create_repo  Starts a code store.\n"
    );
    assert_has(&check(&["--search", "weather"]).stdout, "`keywords`");
    assert_has(&check(&["--search", ""]).stderr, "1 to 1000 characters");
}

/// The mean share of a task's operations that are among the first five hits, in percent.
fn recall_at_five(api: &str) -> f64 {
    let data = std::env::var_os("TOOLROUTE_DATA").expect("set TOOLROUTE_DATA");
    let folder = Path::new(&data).join("restbench");
    let imported = run(Folder::with(&[])
        .command(&["import", "--all"])
        .arg(folder.join(format!("{api}_oas.json"))));
    assert_has(&imported.stderr, "0 fenced off, 0 skipped");
    let catalog = load_text("catalog.yaml", &imported.stdout).catalog.unwrap();
    let operations = Vec::from_iter(
        catalog
            .operations
            .iter()
            .map(|operation| &operation.definition),
    );
    // The labels lack the one segment that the server's URL adds to each path.
    let labels = Vec::from_iter(operations.iter().map(|operation| {
        let (method, path) = operation.rest[0].as_str().split_once(" /").unwrap();
        format!("{method} /{}", path.split_once('/').unwrap().1)
    }));
    let index = Index::new(&catalog.definition.types, operations);
    let tasks = std::fs::read(folder.join(format!("{api}.json"))).unwrap();
    let tasks: Vec<Value> = serde_json::from_slice(&tasks).unwrap();
    let (mut sum, mut unknown_labels) = (0.0, 0);
    for task in &tasks {
        let solution = task["solution"].as_array().unwrap();
        let wanted: Vec<_> = (solution.iter())
            .filter_map(|step| {
                labels
                    .iter()
                    .position(|label| label == step.as_str().unwrap().trim())
            })
            .collect();
        unknown_labels += solution.len() - wanted.len();
        let hits = index.search(task["query"].as_str().unwrap(), 5, |_| true);
        let is_found = |position: &&usize| hits.iter().any(|hit| hit.position == **position);
        sum += wanted.iter().filter(is_found).count() as f64 / wanted.len() as f64;
    }
    assert_eq!(unknown_labels, 1, "{api}");
    100.0 * sum / tasks.len() as f64
}

#[test]
#[ignore = "needs RestBench"]
fn recall_on_restbench_meets_its_targets_and_is_documented() {
    let (tmdb, spotify) = (recall_at_five("tmdb"), recall_at_five("spotify"));

    println!("recall at 5: TMDB {tmdb:.1}%, Spotify {spotify:.1}%");
    assert!(tmdb >= 48.0 && spotify >= 62.0);
    let page = std::fs::read_to_string(workspace().join("docs/performance.md")).unwrap();
    assert_has(&page, &format!("| TMDB | 54 | 100 | {tmdb:.1}% |"));
    assert_has(&page, &format!("| Spotify | 40 | 57 | {spotify:.1}% |"));
}
