//! What a card tells its approver, and what later pages keep and hide.

use serde_json::json;

use super::{Database, OUTSIDE, assert_shows, open, read};

on_each_database! {
    async fn a_deletion_says_that_it_destroys_and_keeps_what_it_named(database: Database) {
        let (customer, _mail) = open(&database).await;
        let (address, inbox) = (&customer.seed.inbox_address, json!({ "inbox_id": customer.seed.inbox_id }));
        let send = customer.propose("send_message", &customer.mail("Noon?")).await;
        let action = customer.propose("delete_inbox", &inbox).await;
        let (path, facts) = (format!("/actions/{action}"), ["Delete an inbox with all its messages.", "Destroys data", address]);
        assert_shows(&read(&customer, &path).await, &facts, &[]);
        assert_shows(&read(&customer, &format!("/actions/{send}")).await, &["Send an email.", "Reaches outside"], &["Destroys"]);

        customer.console.submit(&format!("/console{path}/grant"), "").await;
        assert_eq!(customer.resume(&action).await.1["outcome"], "completed");

        assert_shows(&read(&customer, &path).await, &facts, &["None that this workspace has"]);
        assert_shows(&read(&customer, &format!("/actions/{send}")).await, &["None that this workspace has"], &[]);
    }

    async fn an_attachment_is_its_name_type_and_size_and_a_long_text_is_folded(database: Database) {
        let (customer, _mail) = open(&database).await;
        let mut letter = customer.mail(&format!("{}The end.", "A line.\n".repeat(500)));
        letter["attachments"] = json!([{ "filename": "scan.pdf", "content_type": "application/pdf", "content": "QUJD".repeat(100_000) }]);
        let action = customer.propose("send_message", &letter).await;

        for path in ["", &format!("/actions/{action}")] {
            let page = read(&customer, path).await;

            assert_shows(&page, &["scan.pdf", "application/pdf", "300 KB", "The end.", &format!("{action}/grant")], &["QUJD"]);
            let (open, _) = page.split_once("<details>").unwrap();
            assert_eq!(open.matches("A line.").count(), 8);
        }
        assert_shows(&read(&customer, &format!("/actions/{action}?part=2")).await, &["QUJD"], &[]);
    }

    async fn any_shape_of_arguments_gives_a_page_of_bounded_size(database: Database) {
        let (customer, _mail) = open(&database).await;
        customer.mailroom.execute("INSERT INTO connections SELECT 'c', id, 't', 'ann', '', 1 FROM workspaces").await;
        let deep = (0..20).fold(json!("<b>deep"), |inner, _| json!({ "<b>": [inner] }));
        let odd = json!({ "\u{202e}": "<b>", "": [[], {}, "", null, 1e300] });

        for (arguments, words) in [
            (deep, "&lt;b&gt;deep"),
            (odd, "U+202E"),
            (json!({ "grid": vec![vec![vec![1; 10]; 10]; 10] }), "Scroll in it"),
            (json!({ "many": vec!["é"; 9000] }), "Not all of it fits here"),
            (json!({ "é".repeat(70_000): "Its value" }), "Its value"),
        ] {
            let call = json!({
                "connection_id": "c", "connection_revision": 1, "toolkit": "t\0", "tool_slug": "s", "version": "v",
                "schema_digest": "d", "reviewed_at": "2030-01-01T00:00:00Z", "arguments": arguments,
            });
            let path = format!("/actions/{}", customer.propose("run_app_tool", &call).await);

            let card = read(&customer, &path).await;
            let lists = read(&customer, "").await + &read(&customer, "/actions").await;
            customer.console.submit(&format!("/console{path}/refuse"), "").await;

            assert_shows(&card, &[words], &[]);
            for page in [card, lists, read(&customer, &path).await] {
                assert!(page.len() < 400_000 && !page.contains("<b>"), "{}", page.len());
            }
        }
    }

    async fn a_quotation_of_a_private_value_is_masked_in_every_state(database: Database) {
        let (customer, _mail) = open(&database).await;
        let call = json!({
            "tool": "send_message", "arguments": customer.mail("PIN 4471-2290"),
            "task": "Task PIN 4471-2290", "purpose": "Tell Dana PIN 4471-2290 today",
        });
        let (_, proposed) = customer.post("calls", call).await;
        let action = proposed["action_id"].as_str().unwrap();
        let path = format!("/actions/{action}");
        let assert_masked = async |exact: usize| {
            for (path, quotations) in [("", exact), (&path, exact), ("/actions", 0)] {
                let page = read(&customer, path).await;
                assert_shows(&page, &["Tell Dana [private] today"], &[]);
                assert_eq!(page.matches("4471").count(), quotations, "{page}");
            }
        };

        // The approver reads it once, among the exact arguments.
        assert_masked(1).await;
        customer.console.submit(&format!("/console{path}/grant"), "").await;
        assert_masked(0).await;
        customer.resume(action).await;
        assert_masked(0).await;
        assert_shows(&read(&customer, "/operations.csv").await, &["send_message"], &["4471"]);
    }

    async fn a_public_argument_stays_visible_though_a_private_one_repeats_it(database: Database) {
        let (customer, _mail) = open(&database).await;
        let (address, subject) = (&customer.seed.inbox_address, "Your replacement for order 5512");
        for text in [&format!("To: {address}\nSubject: {subject}\n\nPIN 4471-2290"), "test", subject] {
            let letter = json!({ "inbox_id": customer.seed.inbox_id, "to": [address], "subject": subject, "text": text });
            let purpose = format!("Send {subject} to {address} today");
            let call = json!({ "tool": "send_message", "arguments": letter, "task": text, "purpose": purpose });
            let action = customer.post("calls", call).await.1["action_id"].as_str().unwrap().to_owned();
            customer.console.submit(&format!("/console/actions/{action}/grant"), "").await;
            assert_shows(&read(&customer, "/actions").await, &[&purpose, &format!(">{address}<")], &["4471"]);

            customer.resume(&action).await;

            for path in [&format!("/actions/{action}"), "/operations", "/operations.csv"] {
                assert_shows(&read(&customer, path).await, &[&purpose], &["4471", "mailroom.[private]"]);
            }
            let arguments = customer.actions.operation_of(&action).await.unwrap().unwrap().arguments.unwrap();
            assert_eq!(json!([arguments["to"], arguments["subject"], arguments["text"]]), json!([[address], subject, "[private]"]));
        }
    }

    async fn a_credential_is_masked_though_a_public_argument_quotes_it(database: Database) {
        let (customer, _mail) = open(&database).await;
        let (key, route) = (&customer.seed.workspace_key, format!("POST /v1/inboxes/{}/messages", customer.seed.inbox_id));
        let letter = json!({ "to": [OUTSIDE], "subject": format!("My key is {key}"), "text": "Noon?" });
        let mut request = crate::support::request(&route, key, &letter);
        request.headers_mut().insert("idempotency-key", "k".parse().unwrap());
        request.headers_mut().insert("toolroute-purpose", letter["subject"].as_str().unwrap().parse().unwrap());

        tower::ServiceExt::oneshot(customer.mailroom.app.clone(), request).await.unwrap();

        assert_shows(&read(&customer, "/operations.csv").await, &[r#""My key is [private]","#], &[key]);
    }

    async fn a_purpose_stays_masked_through_revisions_of_the_text_that_it_quotes(database: Database) {
        let (customer, _mail) = open(&database).await;
        let call = json!({
            "tool": "send_message", "arguments": customer.mail("PIN 4471-2290"),
            "task": "Task PIN 4471-2290", "purpose": "Tell Dana PIN 4471-2290 today",
        });
        let mut action = customer.post("calls", call).await.1["action_id"].as_str().unwrap().to_owned();

        for text in ["Call me.", "Call me soon."] {
            let (_, revised) = customer.post(&format!("actions/{action}/revise"), json!({ "arguments": customer.mail(text) })).await;
            action = revised["action_id"].as_str().unwrap().to_owned();
            for path in ["", "/actions", &format!("/actions/{action}")] {
                assert_shows(&read(&customer, path).await, &["Tell Dana [private] today"], &["4471"]);
            }
        }
        customer.console.submit(&format!("/console/actions/{action}/grant"), "").await;
        customer.resume(&action).await;

        for path in ["/operations", "/operations.csv", &format!("/actions/{action}")] {
            assert_shows(&read(&customer, path).await, &["Tell Dana [private] today"], &["4471"]);
        }
    }

    async fn what_cannot_be_seen_is_named_and_a_line_break_is_plain(database: Database) {
        let (customer, _mail) = open(&database).await;
        let hidden = "\u{180b}\u{fe0f}\u{3164}\u{2800}\u{115f}\u{e0041}\u{2028}\u{85}\r";
        customer.propose("send_message", &customer.mail(&format!("one\r\ntwo\r\né 日本 {hidden}."))).await;

        let page = read(&customer, "").await;

        let marks: String = hidden.chars().map(|hidden| format!("<mark>U+{:04X}</mark>", u32::from(hidden))).collect();
        assert_shows(&page, &[&format!("one\ntwo\né 日本 {marks}.")], &[]);
    }
}
