//! What the handler check reports.

use std::fmt;

pub(super) const PASTE: &str = "From the handlers' types. Put these in place of the catalog's entries of the same names, and keep what an agent may set and see:";

/// One thing that the handler check found: a mismatch, or something that it could not judge.
///
/// It displays as the whole message, with the handler and the fix.
#[derive(Clone)]
pub struct Finding {
    pub(super) operation: &'static str,
    pub(super) argument: Option<String>,
    pub(super) message: String,
    pub(super) is_exemption: bool,
}

impl Finding {
    /// The operation's name.
    pub fn operation(&self) -> &str {
        self.operation
    }

    /// The argument, as in `title`, `filter.owner` or `lines[].price`, or the member of the answer, as in `output.id`.
    /// `None` if it is about the whole handler.
    pub fn argument(&self) -> Option<&str> {
        self.argument.as_deref()
    }

    /// Whether the catalog's `unchecked` key asked for this to be skipped.
    pub fn is_exemption(&self) -> bool {
        self.is_exemption
    }
}

/// The result of a handler check that found no mismatch. It says how much the check could judge.
///
/// ```
/// # fn example(checked: toolroute::handlers::Checked) {
/// // Leave nothing to chance, but for what the catalog exempts with a reason.
/// assert!(checked.unchecked().iter().all(|finding| finding.is_exemption()), "{checked}");
/// # }
/// ```
#[derive(Clone, Default)]
pub struct Checked {
    pub(super) passed: Vec<&'static str>,
    pub(super) unchecked: Vec<Finding>,
    pub(super) unchecked_answers: Vec<Finding>,
    pub(super) draft: Option<String>,
}

impl Checked {
    /// The operations that passed with no argument unchecked.
    pub fn passed(&self) -> &[&'static str] {
        &self.passed
    }

    /// What the check could not judge of the requests, and what the catalog exempts.
    pub fn unchecked(&self) -> &[Finding] {
        &self.unchecked
    }

    /// Each `output`, or part of one, that the check could not compare with its handler's answer.
    pub fn unchecked_answers(&self) -> &[Finding] {
        &self.unchecked_answers
    }

    /// The YAML to paste for the operations that have only a route, written from their handlers' types.
    pub fn draft(&self) -> Option<&str> {
        self.draft.as_deref()
    }
}

/// Every place where the catalog and a handler disagree.
///
/// `Debug` shows it as `Display` does, so `unwrap` prints it readably.
#[derive(Clone)]
pub struct Mismatches {
    pub(super) findings: Vec<Finding>,
    pub(super) draft: Option<String>,
}

impl Mismatches {
    /// Each mismatch, in the catalog's order.
    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter()
    }

    /// As [`Checked::draft`].
    pub fn draft(&self) -> Option<&str> {
        self.draft.as_deref()
    }
}

fn write_draft(formatter: &mut fmt::Formatter<'_>, draft: Option<&str>) -> fmt::Result {
    draft.map_or(Ok(()), |draft| write!(formatter, "\n{PASTE}\n\n{draft}"))
}

fn write_list(formatter: &mut fmt::Formatter<'_>, title: &str, list: &[Finding]) -> fmt::Result {
    if !list.is_empty() {
        formatter.write_str(title)?;
    }
    for finding in list {
        write!(
            formatter,
            "\n  - {}",
            finding.to_string().replace('\n', "\n    ")
        )?;
    }
    Ok(())
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`: {}", self.operation, self.message)
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let passed = toolroute_model::words::count(self.passed.len(), "operation", "operations");
        write!(formatter, "{passed} passed the handler check.")?;
        write_list(formatter, "\nUnchecked:", &self.unchecked)?;
        write_list(formatter, "\nUnchecked answers:", &self.unchecked_answers)?;
        write_draft(formatter, self.draft())
    }
}

impl fmt::Display for Mismatches {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_list(
            formatter,
            "the catalog and the handlers disagree:",
            &self.findings,
        )?;
        write_draft(formatter, self.draft())
    }
}

macro_rules! debug_as_display {
    ($($name:ident),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, formatter)
            }
        }
    )*};
}

debug_as_display!(Finding, Checked, Mismatches);

impl std::error::Error for Mismatches {}
