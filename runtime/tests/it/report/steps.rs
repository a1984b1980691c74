use serde_json::json;
use toolroute::Outcome;
use toolroute::report::NextStep::{self, *};
use toolroute::report::Sent;

use super::{ID, answer, error, read, stated, text, write};

fn after(outcome: &str, status: u16, code: &str) -> Option<NextStep> {
    write(
        200,
        stated(
            true,
            json!({ "outcome": outcome, "status": status, "code": code }),
        ),
    )
    .next_step()
}

#[test]
fn the_code_names_the_next_step() {
    for (status, code, step) in [
        (400, "invalid_arguments", RepairArguments),
        (400, "operation_key_required", RepairArguments),
        (422, "bad_recipient", RepairArguments),
        (403, "missing_permission", ObtainPermission),
        (403, "workspace_key_required", ObtainPermission),
        (503, "provider_not_configured", ConfigureProvider),
        (503, "overloaded", Wait),
        (429, "quota_exceeded", Wait),
        (422, "operation_key_reused", Reconcile),
        (409, "name_taken", Stop),
    ] {
        assert_eq!(after("failed", status, code), Some(step), "{code}");
    }
    assert_eq!(write(200, text("ok", false)).next_step(), None);
}

#[test]
fn the_stage_names_it_where_there_is_no_code() {
    for (report, step) in [
        (write(401, ""), ObtainPermission),
        (write(429, ""), Wait),
        (read(503, ""), Wait),
        (write(200, error(-32601, "Unknown tool")), RefreshTools),
        (
            write(200, error(-32602, "Unknown tool: send")),
            RefreshTools,
        ),
        (
            write(200, error(-32602, "Tool send not found")),
            RefreshTools,
        ),
        (write(200, error(-32602, "Invalid params")), RepairArguments),
        (write(400, error(-32700, "Parse error")), Stop),
    ] {
        assert_eq!(report.next_step(), Some(step), "{report:?}");
    }
}

#[test]
fn not_found_never_suggests_another_credential() {
    for status in [401, 403, 404] {
        assert_eq!(after("failed", status, "not_found"), Some(Stop));
        assert_eq!(
            read(status, json!({ "code": "not_found" })).next_step(),
            Some(Stop)
        );
    }
}

#[test]
fn doubt_outranks_every_other_step() {
    assert_eq!(
        after("uncertain", 500, "invalid_arguments"),
        Some(Reconcile)
    );
    assert_eq!(after("uncertain", 409, "operation_in_progress"), Some(Wait));

    let retry = Sent::write(ID).after_uncertain(true);
    let refused = answer(retry, 200, error(-32602, "Invalid params"));
    assert_eq!(refused.next_step(), Some(Reconcile));
    assert!(
        refused
            .to_string()
            .ends_with("An earlier attempt may still have taken effect.")
    );

    let replay = answer(
        retry,
        200,
        stated(true, json!({ "outcome": "failed", "replayed": true })),
    );
    assert!(!replay.needs_reconciling());
}

#[test]
fn an_address_at_which_to_consent_is_shown_and_is_no_approval() {
    let asking = |url: &str| {
        let mut body = error(-32042, "URL elicitation required");
        body["error"]["data"] = json!({ "elicitations": [{ "mode": "url", "url": url }] });
        body
    };
    let url = "https://example.test/connect";

    let (of_read, of_write) = (read(200, asking(url)), write(200, asking(url)));

    assert_eq!(
        [of_read.outcome(), of_write.outcome()],
        [Outcome::Rejected, Outcome::Uncertain]
    );
    assert_eq!(of_read.next_step(), Some(NextStep::ObtainPermission));
    for report in [of_read, of_write] {
        assert_eq!(
            (report.consent_url().as_deref(), report.approval_url()),
            (Some(url), None)
        );
    }
    assert_eq!(read(200, asking("javascript:alert(1)")).consent_url(), None);
}
