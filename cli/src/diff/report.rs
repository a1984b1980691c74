//! The findings of `diff`, sorted into kinds and written as text, Markdown or JSON.

use serde_json::{Value, json};
use toolroute_model::visible;

use super::finding::{Change, Effect, Finding, Findings};

/// A heading of the report, and a value of `--fail-on`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Section {
    /// A call that worked may now fail
    Breaking,
    /// A new tool, another route, or a safeguard that is gone
    Widening,
    /// A tool that is not `read` takes a new argument or more values
    Extending,
    /// A description, title or example, which a model reads
    Wording,
    /// Any other change
    Harmless,
    /// Nothing: report, and exit 0
    None,
}

const HEADINGS: [(Section, &str); 5] = [
    (Section::Breaking, "Breaks callers"),
    (Section::Widening, "Widens an agent's authority"),
    (Section::Extending, "Lets an agent do more with a tool"),
    (Section::Wording, "Changes what a model reads"),
    (Section::Harmless, "Harmless"),
];

impl Section {
    /// A new required argument of a write is in two sections: it breaks, and it extends.
    pub fn holds(self, finding: &Finding) -> bool {
        let effect = finding.change.effect();
        match self {
            Self::Breaking => effect == Effect::Breaking,
            Self::Widening => effect == Effect::Widening,
            Self::Extending => finding.lets_an_agent_do_more,
            Self::Wording => matches!(finding.change, Change::Wording | Change::NewText),
            Self::Harmless => {
                effect == Effect::Harmless
                    && !Self::Extending.holds(finding)
                    && !Self::Wording.holds(finding)
            }
            Self::None => false,
        }
    }
}

/// Each section that has findings, under its heading.
fn sections(findings: &Findings, write: impl Fn(&str, Vec<&Finding>) -> String) -> String {
    let written = HEADINGS.into_iter().filter_map(|(section, heading)| {
        let held: Vec<_> = (findings.0.iter())
            .filter(|finding| section.holds(finding))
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

/// `breaking`, `widening` and `harmless` hold each change once. The other two lists repeat some.
pub fn json(findings: &Findings) -> String {
    let with_texts = |finding: &Finding| {
        let mut entry = finding.json();
        [entry["old"], entry["new"]] = finding.texts.clone().map(Value::from);
        entry
    };
    let with_effect = |effect| -> Value {
        let all = findings.0.iter();
        all.filter(|finding| finding.change.effect() == effect && finding.change != Change::NewText)
            .map(Finding::json)
            .collect()
    };
    let held = |section: Section| (findings.0.iter()).filter(move |finding| section.holds(finding));
    let mut object = json!({
        "breaking": with_effect(Effect::Breaking),
        "widening": with_effect(Effect::Widening),
        "harmless": with_effect(Effect::Harmless),
        "extending": held(Section::Extending).map(Finding::json).collect::<Value>(),
        "wording": held(Section::Wording).map(with_texts).collect::<Value>(),
    });
    object.sort_all_objects();
    format!("{object:#}\n")
}
