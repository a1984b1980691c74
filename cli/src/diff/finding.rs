//! One difference between two catalogs, and what it means.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use toolroute_model::visible;

/// For one value and one kind of change. A type that is used twice at each level doubles its findings.
const MAX_FINDINGS: usize = 200;

/// What a change does to callers and to agents: a heading of the report, and a value of `--fail-on`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Effect {
    /// A call that worked may now fail
    Breaking,
    /// A new tool, another route, more of a result, or a safeguard that is gone
    Widening,
    /// A tool takes a new argument or more values
    Extending,
    /// A change whose effect cannot be worked out. It also counts as each of the three above
    Review,
    /// A description, title or example, which a model reads
    Wording,
    /// A change that is known to do none of these
    Harmless,
    /// Nothing: report, and exit 0
    None,
}

/// What kind of change a finding is. Code decides by this, and never by the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// A value that the old schema admitted is refused.
    Narrowed,
    /// Such a value may be refused, and the comparison cannot tell.
    MaybeNarrowed,
    /// Some values are refused, and others are admitted in their place.
    Replaced,
    NullRefused,
    NullAdmitted,
    NewRequiredProperty,
    /// A result shows a value of a type that callers do not expect.
    Retyped,
    /// Any other change, of which only the effect matters.
    Other(Effect),
}

impl Change {
    /// Each effect that it has, or may have. It stands under the heading of the first.
    pub fn effects(&self) -> &[Effect] {
        use Effect::{Breaking, Extending, Review, Widening};
        match self {
            Self::Narrowed | Self::NullRefused => &[Breaking],
            Self::Replaced | Self::NewRequiredProperty => &[Breaking, Extending],
            Self::NullAdmitted => &[Extending],
            Self::Retyped => &[Breaking, Widening],
            Self::MaybeNarrowed | Self::Other(Review) => &[Review, Breaking, Widening, Extending],
            Self::Other(effect) => std::slice::from_ref(effect),
        }
    }

    pub fn is(self, effect: Effect) -> bool {
        self.effects().contains(&effect)
    }

    /// Whether the new schema certainly refuses a value that the old one let through.
    pub fn refuses_a_value(self) -> bool {
        matches!(
            self,
            Self::Narrowed | Self::Replaced | Self::NullRefused | Self::NewRequiredProperty
        )
    }
}

impl From<Effect> for Change {
    fn from(effect: Effect) -> Self {
        Self::Other(effect)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    /// The tool, scope or ceremony.
    pub subject: String,
    /// The path to the value inside the tool's arguments, such as `to[].name`.
    pub argument: String,
    pub message: String,
    pub change: Change,
    /// The text that a model read before the change, and the text that it reads now.
    pub texts: [Option<String>; 2],
}

impl Finding {
    pub fn json(&self) -> Value {
        let mut entry = json!({ "subject": self.subject, "message": self.message });
        if !self.argument.is_empty() {
            entry["argument"] = json!(self.argument);
        }
        entry
    }

    /// The finding as one line that is safe to print.
    pub fn line(&self) -> String {
        visible::inline(&match self.argument.as_str() {
            "" => format!("{}: {}", self.subject, self.message),
            argument => format!("{}, `{argument}`: {}", self.subject, self.message),
        })
    }
}

#[derive(Clone, Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    pub fn one(change: impl Into<Change>, message: impl Into<String>) -> Self {
        let mut findings = Self::default();
        findings.add(change, message);
        findings
    }

    pub fn add(&mut self, change: impl Into<Change>, message: impl Into<String>) {
        self.0.push(Finding {
            subject: String::new(),
            argument: String::new(),
            message: message.into(),
            change: change.into(),
            texts: [None, None],
        });
    }

    /// Shows the old and the new text under the last finding.
    pub fn with_texts(mut self, texts: [Option<&String>; 2]) -> Self {
        if let Some(last) = self.0.last_mut() {
            last.texts = texts.map(Option::<&String>::cloned);
        }
        self
    }

    /// A finding that shows both texts, if they differ.
    pub fn reworded(what: &str, texts: [Option<&String>; 2]) -> Self {
        match texts[0] == texts[1] {
            true => Self::default(),
            false => Self::one(Effect::Wording, format!("{what} changed")).with_texts(texts),
        }
    }

    /// For schemas that admit fewer values than their keywords say. What those keywords narrow or
    /// loosen is then only possible.
    pub fn left_to_review(mut self) -> Self {
        for finding in &mut self.0 {
            if finding.change.is(Effect::Breaking) || finding.change.is(Effect::Extending) {
                finding.change = Effect::Review.into();
            }
        }
        self
    }

    pub fn extend(&mut self, more: Findings) {
        self.0.extend(more.0);
    }

    /// Adds the findings on the part of a value that `step` leads to.
    pub fn within(&mut self, step: &str, inner: Findings) {
        self.0.extend(inner.0.into_iter().map(|mut finding| {
            let joins = !finding.argument.is_empty() && !finding.argument.starts_with('[');
            finding.argument = [step, if joins { "." } else { "" }, &finding.argument].concat();
            finding
        }));
    }

    /// Adds the findings on one tool, scope or ceremony.
    pub fn about(&mut self, subject: &str, inner: Findings) {
        self.0.extend(inner.0.into_iter().map(|finding| Finding {
            subject: subject.to_owned(),
            ..finding
        }));
    }

    pub fn count(&self, test: impl Fn(Change) -> bool) -> usize {
        self.0.iter().filter(|finding| test(finding.change)).count()
    }

    pub fn without_repeats(mut self) -> Self {
        let mut seen = HashSet::new();
        self.0.retain(|finding| seen.insert(finding.clone()));
        self
    }

    /// Drops repeats, and all but the first findings of each kind, so that no kind is lost.
    pub fn trimmed(self) -> Self {
        let (mut kept, mut counts) = (self.without_repeats(), HashMap::new());
        kept.0.retain(|finding| {
            let count = counts.entry(finding.change).or_insert(0);
            *count += 1;
            *count <= MAX_FINDINGS
        });
        kept
    }
}
