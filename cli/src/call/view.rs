//! What `toolroute call` prints. Each public function ends by passing its whole
//! text through `visible`, so no control character of a server's gets past.

use serde::Serialize;
use toolroute::Outcome;
use toolroute::client::Tool;
use toolroute::report::{Content, Report, Verdict};
use toolroute_model::{visible, words};

/// Enough of an error's text to recognise it, which may be a whole page of HTML.
const MAX_EXPLANATION: usize = 2000;

/// What the command knows beside the report.
#[derive(Default, Serialize)]
pub struct Call {
    #[serde(rename = "operationKey", skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The files that hold the media, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub saved: Vec<String>,
    #[serde(skip)]
    pub key_given: bool,
    #[serde(skip)]
    pub repeatable: bool,
}

pub fn table(tools: &[Tool]) -> String {
    if tools.is_empty() {
        return "The server lists no tools for this credential.\n".into();
    }
    let mut rows = vec![["tool".to_owned(), "kind".into(), "description".into()]];
    rows.extend(tools.iter().map(|tool| {
        let description = tool.description().unwrap_or_default().trim();
        let summary = words::clip(description.lines().next().unwrap_or_default());
        [
            visible::line(tool.name()),
            kind(tool),
            visible::line(&summary),
        ]
    }));
    // One absurd name must not widen every row.
    let width = |column: usize| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.max().unwrap_or(0).min(64)
    };
    let (names, kinds) = (width(0), width(1));
    let lines = rows.iter().map(|[name, kind, description]| {
        format!("{name:names$}  {kind:kinds$}  {description}")
            .trim_end()
            .to_owned()
            + "\n"
    });
    visible::text(&lines.collect::<String>())
}

fn kind(tool: &Tool) -> String {
    let mut kind = vec![match (tool.is_read_only(), tool.is_destructive()) {
        (true, _) => "read",
        (_, true) => "destructive",
        _ => "write",
    }];
    kind.extend(tool.takes_operation_key().then_some("key"));
    kind.extend(tool.needs_approval().then_some("approval"));
    kind.join(", ")
}

pub fn tools_as_json(tools: &[Tool]) -> String {
    #[derive(Serialize)]
    struct Listing<'a> {
        outcome: Outcome,
        tools: &'a [Tool],
    }
    let outcome = Outcome::Completed;
    json_line(&Listing { outcome, tools })
}

pub fn report_as_json(report: &Report, call: &Call) -> String {
    #[derive(Serialize)]
    struct Whole<'a> {
        #[serde(flatten)]
        report: &'a Report,
        #[serde(flatten)]
        call: &'a Call,
        #[serde(skip_serializing_if = "Option::is_none")]
        retry: Option<String>,
    }
    let retry = retry(report, call);
    json_line(&Whole {
        report,
        call,
        retry,
    })
}

fn json_line(value: &impl Serialize) -> String {
    visible::json(&serde_json::to_string(value).unwrap_or_default(), &[]) + "\n"
}

pub fn report(report: &Report, call: &Call) -> String {
    let mut lines = vec![format!("{}: {report}", report.outcome())];
    for (label, value) in facts(report, call) {
        lines.extend(value.map(|value| format!("  {label}: {}", visible::line(&value))));
    }
    let content = content(report, call);
    if !content.is_empty() {
        lines.extend([String::new(), content]);
    }
    visible::text(&(lines.join("\n") + "\n"))
}

fn facts(report: &Report, call: &Call) -> Vec<(&'static str, Option<String>)> {
    let error = report.protocol_error();
    let http_status = report.http_status().filter(|status| !status.is_success());
    let mut facts = vec![
        ("cause", report.cause().map(str::to_owned)),
        ("HTTP status", http_status.map(|status| status.to_string())),
        (
            "protocol error",
            error.map(|error| format!("{} {}", error.code(), clip(error.message()))),
        ),
        ("page to visit", report.consent_url()),
        (
            "status",
            report.operation_status().map(|status| status.to_string()),
        ),
        ("code", report.code().map(str::to_owned)),
        ("note", report.note().map(|note| note.as_str().to_owned())),
    ];
    facts.extend(report.violations().iter().map(|violation| {
        let text = format!("{} {}", violation.pointer(), violation.message());
        ("violation", Some(text))
    }));
    facts.extend([
        ("request id", report.request_id().map(str::to_owned)),
        ("operation key", call.key.clone()),
        (
            "retry after",
            (report.retry_after()).map(|delay| format!("{} s", delay.as_secs())),
        ),
        ("next step", report.next_step().map(|step| step.to_string())),
        ("retry", retry(report, call)),
    ]);
    facts
}

fn retry(report: &Report, call: &Call) -> Option<String> {
    Some(match (report.outcome(), &call.key) {
        (Outcome::Uncertain, _) if !call.repeatable => {
            "Not safe: this tool takes no operation key, so a second call may repeat the effect."
                .into()
        }
        (Outcome::Uncertain, Some(key)) if !call.key_given => {
            format!(
                "Run the same command with `--key {key}`. Without it, the effect may happen twice."
            )
        }
        (Outcome::Uncertain, _) => "Run the same command again, unchanged.".into(),
        // The command keeps no history, so it cannot know whether this was a retry.
        (Outcome::Rejected | Outcome::Failed, _) if call.key_given && !report.replayed() => {
            "If an earlier call with this key was uncertain, it still is: keep the key.".into()
        }
        _ => return None,
    })
}

fn content(report: &Report, call: &Call) -> String {
    let mut saved = call.saved.iter();
    let mut show = |item: &Content| match item {
        Content::Json(json) => json.as_str().trim_end().to_owned(),
        Content::Text(text) => text.trim_end().to_owned(),
        Content::Media(media) => {
            let place = match saved.next() {
                Some(path) => format!("saved to {path}"),
                None => "not saved: use --save FILE".into(),
            };
            let size = words::count(media.bytes().len(), "byte", "bytes");
            let metadata = media.metadata().map_or("", |json| json.as_str());
            let text = format!("[{}, {size}, {place}]\n{metadata}", media.mime_type());
            text.trim_end().to_owned()
        }
        Content::Unsupported(item) => {
            format!("[unsupported content: {}]", words::clip(item.as_str()))
        }
        _ => "[unsupported content]".into(),
    };
    let mut show_all =
        |items: &[Content]| items.iter().map(&mut show).collect::<Vec<_>>().join("\n");
    match report.verdict() {
        Verdict::Completed(output) => match output.structured() {
            Some(json) if output.content().is_empty() => json.as_str().to_owned(),
            _ => show_all(output.content()),
        },
        Verdict::Rejected(items) | Verdict::Failed(items) | Verdict::Uncertain(items) => {
            clip(&show_all(items))
        }
    }
}

fn clip(text: &str) -> String {
    match text.char_indices().nth(MAX_EXPLANATION) {
        Some((end, _)) => format!("{}… [--json shows all]", &text[..end]),
        None => text.to_owned(),
    }
}
