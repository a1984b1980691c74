//! Past each limit comes a refusal that names it, and no overflow or runaway.

use std::fmt::Write;

use toolroute_codegen::__private::{MAX_CATALOG_BYTES, load};

use crate::process;

fn refusal(text: &str) -> String {
    let (report, output) = process(text);
    assert!(output.is_none());
    assert!(
        report.len() < 1 << 20,
        "the report has {} bytes",
        report.len()
    );
    report
}

/// A catalog whose one argument is `T0`, with `link` giving each type from the next one's name.
fn chain(length: usize, link: impl Fn(&str) -> String) -> String {
    let mut text = "version: 1\nname: x\noperations: { a: { description: A, sensitivity: write, input: { a: T0 }, rest: POST /a } }\ntypes:\n".to_owned();
    for index in 0..length {
        writeln!(text, "  T{index}: {}", link(&format!("T{}", index + 1))).unwrap();
    }
    text + &format!("  T{length}: string\n")
}

#[test]
fn a_file_past_the_size_limit_is_not_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file()
        .set_len(MAX_CATALOG_BYTES as u64 * 64)
        .unwrap();

    assert!(
        load(file.path())
            .report
            .render(false)
            .contains("larger than the limit of 16 MiB")
    );
}

#[test]
fn deep_nesting_is_refused() {
    let by_aliases: String = (0..200)
        .map(|index| format!("a{}: &a{} [*a{index}]\n", index + 1, index + 1))
        .collect();
    for text in [
        "[".repeat(1_000_000),
        "{a: ".repeat(1_000_000),
        "- ".repeat(1_000_000),
        format!("a0: &a0 x\n{by_aliases}"),
    ] {
        assert!(refusal(&text).contains("nests deeper than the limit of 128"));
    }
}

#[test]
fn a_schema_nests_up_to_its_limit() {
    let arrays = |depth| {
        chain(1, |_| {
            format!(
                "{}string{}",
                "{ type: array, items: ".repeat(depth),
                " }".repeat(depth)
            )
        })
    };

    assert!(process(&arrays(32)).1.is_some());
    assert!(refusal(&arrays(33)).contains("a schema nests at most 32 levels"));
}

#[test]
fn aliases_that_multiply_are_refused() {
    let levels: String = (0..20)
        .map(|index| {
            format!(
                "a{}: &a{} [{}]\n",
                index + 1,
                index + 1,
                format!("*a{index},").repeat(9)
            )
        })
        .collect();

    assert!(refusal(&format!("a0: &a0 x\n{levels}")).contains("the aliases expand past the limit"));
}

#[test]
fn long_chains_of_types_are_refused() {
    assert!(refusal(&chain(2_000, str::to_owned)).contains("more than 16 names and unions"));
    assert!(
        refusal(&chain(14, |next| format!(
            "{{ anyOf: [{next}, {next}, {next}, {next}] }}"
        )))
        .contains("more than 4096 alternatives")
    );
    assert!(
        refusal(&chain(1_000, |next| format!(
            "{{ type: array, items: {next} }}"
        )))
        .contains("a chain of more than")
    );
}

#[test]
fn types_that_double_at_each_step_are_published_once() {
    let (_, output) = process(&chain(28, |next| {
        format!("{{ type: object, properties: {{ a: {next}, b: {next} }} }}")
    }));

    assert!(output.unwrap().len() < 1 << 20);
}

#[test]
fn very_many_faults_are_counted() {
    let keys: String = (0..5_000).map(|index| format!("key{index}: 1\n")).collect();

    assert!(refusal(&keys).ends_with("and 4503 more\n\ncatalog.yaml has 5003 errors"));
}

#[test]
fn defaults_that_double_at_each_step_are_refused_once() {
    let doubling = |levels| {
        let link = |next: &str| {
            let member = format!("{{ type: {next}, default: {{}} }}");
            format!("{{ type: object, properties: {{ a: {member}, b: {member} }} }}")
        };
        chain(levels, link).replace(": string\n", ": object\n")
    };
    let users: String = (0..200)
        .map(|index| format!("  U{index}: {{ type: object, properties: {{ a: {{ type: T0, default: {{}} }} }} }}\n"))
        .collect();

    assert!(process(&doubling(8)).1.is_some());
    for (text, rule) in [
        (doubling(22), "once its defaults are filled in"),
        (doubling(13) + &users, "add more than the limit of 4 MiB"),
    ] {
        let report = refusal(&text);
        assert!(report.contains(rule), "{report}");
        assert_eq!(report.matches("error: ").count(), 1, "{report}");
    }
}

#[test]
fn patterns_share_one_limit_on_their_compiled_size() {
    let patterns = |suffix: fn(usize) -> usize| {
        let arguments = (0..300).map(|index| {
            format!(
                r"p{index}: {{ type: string, pattern: '^\p{{L}}{{1,100}}x{}$' }}, ",
                suffix(index)
            )
        });
        let arguments: String = arguments.collect();
        chain(1, |_| {
            format!("{{ type: object, properties: {{ {arguments} }} }}")
        })
    };

    let report = refusal(&patterns(|index| index));

    assert!(
        report.contains("patterns take more than the limit of 128 MiB"),
        "{report}"
    );
    assert_eq!(report.matches("error: ").count(), 1, "{report}");
    assert!(process(&patterns(|_| 7)).1.is_some());
}
