//! The findings of `diff`, sorted into kinds and written as text, Markdown or JSON.

use serde_json::Value;
use toolroute_model::visible;

use super::finding::{Effect, Finding, Findings};

/// Each effect, with its list in JSON and its heading.
const SECTIONS: [(Effect, &str, &str); 6] = [
    (Effect::Breaking, "breaking", "Breaks callers"),
    (Effect::Widening, "widening", "Widens an agent's authority"),
    (
        Effect::Extending,
        "extending",
        "Lets an agent do more with a tool",
    ),
    (Effect::Review, "review", "May break or widen, so review it"),
    (Effect::Wording, "wording", "Changes what a model reads"),
    (Effect::Harmless, "harmless", "Harmless"),
];

/// Each section that has findings, under its heading.
fn sections(findings: &Findings, write: impl Fn(&str, Vec<&Finding>) -> String) -> String {
    let written = SECTIONS.into_iter().filter_map(|(effect, _, heading)| {
        let held: Vec<_> = (findings.0.iter())
            .filter(|finding| finding.change.effects()[0] == effect)
            .collect();
        (!held.is_empty()).then(|| write(heading, held))
    });
    match written.collect::<Vec<_>>().join("\n") {
        text if text.is_empty() => "No change.\n".to_owned(),
        text => text,
    }
}

/// The old text's lines after `-`, and the new text's after `+`. Characters
/// that a model would read and a reviewer would not see are escaped.
fn changed_lines(finding: &Finding, indent: &str) -> String {
    let texts = ['-', '+'].into_iter().zip(&finding.texts);
    let lines = texts.flat_map(|(sign, text)| {
        let lines = text.iter().flat_map(|text| text.lines());
        lines.map(move |line| format!("{indent}{sign} {}\n", visible::text(line)))
    });
    lines.collect()
}

pub fn text(findings: &Findings) -> String {
    sections(findings, |heading, held| {
        let entries = held
            .into_iter()
            .map(|finding| format!("  {}\n{}", finding.line(), changed_lines(finding, "    ")));
        format!("{heading}:\n{}", entries.collect::<String>())
    })
}

pub fn markdown(findings: &Findings) -> String {
    sections(findings, |heading, held| {
        let entries = held.into_iter().map(|finding| {
            let item = format!("- {}\n", escape_outside_code(&finding.line()));
            // Each line starts with a sign, so no text can close the fence.
            match changed_lines(finding, "  ") {
                lines if lines.is_empty() => item,
                lines => format!("{item}  ```diff\n{lines}  ```\n"),
            }
        });
        format!("### {heading}\n\n{}", entries.collect::<String>())
    })
}

/// Keeps a line's code spans, and makes the rest plain text. A catalog's own backticks can
/// move the spans, but cannot start a link, an image or HTML.
fn escape_outside_code(line: &str) -> String {
    let pieces: Vec<_> = line.split('`').collect();
    let mut escaped = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        let is_code = index % 2 == 1 && index + 1 < pieces.len() && !piece.is_empty();
        if is_code {
            // Two spans that touch would be read as one longer delimiter.
            let gap = if escaped.ends_with('`') { " " } else { "" };
            escaped.extend([gap, "`", piece, "`"]);
            continue;
        }
        for character in piece.chars() {
            if "\\*_[]<>&~|#!$".contains(character) {
                escaped.push('\\');
            }
            escaped.push(character);
        }
    }
    escaped
}

/// Each list has the findings that make `--fail-on` fail for its name.
pub fn json(findings: &Findings) -> String {
    let entry = |finding: &Finding| {
        let mut entry = finding.json();
        if finding.change.is(Effect::Wording) || finding.texts != [None, None] {
            [entry["old"], entry["new"]] = finding.texts.clone().map(Value::from);
        }
        entry
    };
    let lists = SECTIONS.map(|(effect, name, _)| {
        let held = (findings.0.iter()).filter(|finding| finding.change.is(effect));
        (name, held.map(entry).collect::<Value>())
    });
    let mut object = Value::from_iter(lists);
    object.sort_all_objects();
    format!("{object:#}\n")
}
