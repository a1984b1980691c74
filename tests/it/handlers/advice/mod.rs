//! Each piece of advice leads to a catalog and a handler that pass.
//!
//! Advice that ends in lines of a catalog is followed by a program, for every finding that has it.
//! Each other piece is followed in `by_hand`, and a piece that is followed in neither way fails the test.

mod by_hand;
mod pasting;

use std::collections::BTreeSet;

use toolroute::handlers::{Checked, Finding, Mismatches};

use self::by_hand::by_hand;
use self::pasting::paste;
use super::recheck::Case;
use super::{answers, drifts, unchecked};

/// One `help:` of a finding.
#[derive(Debug)]
struct Advice {
    /// The argument or member that the finding is about.
    about: String,
    words: String,
    /// The lines to paste, if it has any.
    lines: String,
}

fn advice_in(finding: &Finding) -> Vec<Advice> {
    let text = finding.to_string();
    let advice = text.split("\nhelp: ").skip(1).map(|help| {
        let mut lines = help.lines();
        Advice {
            about: finding.argument().unwrap_or_default().to_owned(),
            words: lines.next().unwrap().to_owned(),
            lines: Vec::from_iter(lines.filter_map(|line| line.strip_prefix("    "))).join("\n"),
        }
    });
    advice.collect()
}

/// What is left to mend. Where there is a mismatch, nothing else is returned.
fn findings(result: Result<Checked, Mismatches>) -> Vec<Finding> {
    let all: Vec<_> = match &result {
        Ok(checked) => checked
            .unchecked()
            .iter()
            .chain(checked.unchecked_answers())
            .collect(),
        Err(mismatches) => mismatches.iter().collect(),
    };
    all.into_iter()
        .filter(|own| !own.is_exemption())
        .cloned()
        .collect()
}

fn headline(finding: &Finding) -> String {
    finding.to_string().lines().next().unwrap().to_owned()
}

/// Each finding of the tables, with its operation alone in a catalog.
fn all_findings() -> Vec<(Case, Finding)> {
    let (drifts, unchecked) = (drifts::cases(), unchecked::cases());
    let cases = [drifts, unchecked, answers::cases()].concat();
    // An `Input` belongs to the compiled catalog, so only that one shows all that is said of it.
    let compiled = findings(drifts::catalog::check_handlers());
    let of_case = |case: Case| {
        let mut found = compiled.clone();
        found.retain(|own| own.operation() == case.name && case.catalog["name"] == "drifts");
        if found.is_empty() {
            found = findings(case.check());
        }
        found
            .into_iter()
            .map(move |finding| (case.clone(), finding))
    };
    cases.into_iter().flat_map(of_case).collect()
}

/// Asserts that `finding` is gone from `after`, and that whatever has come in its place can be mended by pasting.
#[track_caller]
fn assert_mended(before: &Case, finding: &Finding, mut after: Case, advice: &Advice) {
    let others: BTreeSet<_> = findings(before.check()).iter().map(headline).collect();
    for _ in 0..4 {
        let found = findings(after.check());
        assert!(
            found.iter().all(|own| headline(own) != headline(finding)),
            "{finding}\nis still there after {advice:?}"
        );
        // These have a second fault on purpose, which the mismatch has hidden.
        let is_new = |own: &&Finding| {
            !others.contains(&headline(own)) && !before.name.starts_with("found_beside")
        };
        let Some(new) = found.iter().find(is_new) else {
            return;
        };
        let is_pasted = advice_in(new).iter().any(|next| paste(&mut after, next));
        assert!(is_pasted, "{advice:?} for\n{finding}\nleads to\n{new}");
    }
    panic!("{advice:?} for\n{finding}\nleads to no end");
}

#[test]
fn each_line_that_is_offered_for_the_catalog_mends_its_finding() {
    let mut followed = 0;
    for (case, finding) in all_findings() {
        for advice in advice_in(&finding) {
            let mut after = case.clone();
            if paste(&mut after, &advice) {
                assert_mended(&case, &finding, after, &advice);
                followed += 1;
            }
        }
    }
    assert!(followed > 100, "{followed}");
}

#[test]
fn each_other_piece_of_advice_is_followed_by_hand_and_then_all_passes() {
    // The words without the names in them.
    let piece = |advice: &Advice| Vec::from_iter(advice.words.split('`').step_by(2)).join("_");
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let source = squeezed(include_str!("by_hand.rs"));
    let all = all_findings();
    let mut followed = BTreeSet::new();

    for step in by_hand() {
        let own = all.iter().filter(|(case, _)| case.name == step.operation);
        let mut offered = own
            .flat_map(|(case, finding)| advice_in(finding).into_iter().map(move |own| (case, own)));
        let (case, advice) = offered
            .find(|(_, advice)| advice.words.contains(step.words))
            .unwrap_or_else(|| panic!("`{}` is not told {:?}", step.operation, step.words));

        let left = findings(step.apply(case.clone()).check());

        assert!(left.is_empty(), "{advice:?} leads to {left:#?}");
        // A line of Rust stands in the compiled source as it was printed, but for what the user fills in.
        let line = advice
            .lines
            .strip_prefix(case.name)
            .unwrap_or(&advice.lines);
        let fixed = ["TYPE", "FUNCTION", "EXTRACTORS"]
            .iter()
            .fold(line.to_owned(), |line, blank| line.replace(blank, "\n"));
        let is_rust = !paste(&mut case.clone(), &advice);
        for part in fixed.lines().map(squeezed).filter(|_| is_rust) {
            assert!(source.contains(&part), "{advice:?}");
        }
        followed.insert(piece(&advice));
    }

    for (case, finding) in &all {
        for advice in advice_in(finding) {
            let is_followed =
                paste(&mut case.clone(), &advice) || followed.contains(&piece(&advice));
            assert!(is_followed, "nothing follows {advice:?} of `{}`", case.name);
        }
    }
}
