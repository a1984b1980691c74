//! `check` names each limit of a provider or a client that a valid catalog passes.

use crate::support::{Folder, Run, assert_has};

fn check(tools: impl IntoIterator<Item = (String, String)>, options: &[&str]) -> Run {
    let mut catalog = "version: 1\nname: shop\noperations:\n".to_owned();
    for (name, description) in tools {
        catalog += &format!(
            "  {name}: {{ description: {description}, sensitivity: read, rest: GET /{name} }}\n"
        );
    }
    let run = Folder::with(&[("catalog.yaml", &catalog)]).run(&[&["check"], options].concat());
    assert_eq!(run.code, 0, "{}", run.stderr);
    run
}

fn tools(count: usize) -> impl Iterator<Item = (String, String)> {
    (0..count).map(|number| (format!("get_{number}"), "Reads.".to_owned()))
}

#[test]
fn too_many_tools_name_each_provider_that_would_refuse_them() {
    assert_eq!(check(tools(128), &[]).stderr, "");

    let over_one = check(tools(129), &[]).stderr;
    assert_has(
        &over_one,
        "129 tools, and a request may have at most 128 for OpenAI's Chat Completions\n",
    );
    assert_has(&over_one, "`tools.searchable()`");

    assert_has(
        &check(tools(600), &["--format", "json"]).stdout,
        "and 512 for Gemini",
    );
}

#[test]
fn a_tool_that_a_host_would_cut_or_a_search_would_leave_out_is_named() {
    let described = |length| check([("get_all".to_owned(), "é".repeat(length))], &[]).stderr;
    let with_values = |count: usize| {
        let values = Vec::from_iter((0..count).map(|number| format!("v{number:06}"))).join(", ");
        let entry = format!("Reads., input: {{ kind: {{ type: string, enum: [{values}] }} }}");
        check([("get_all".to_owned(), entry)], &[]).stderr
    };

    assert_eq!([described(4096), with_values(480)], ["", ""]);
    assert_has(
        &described(4097),
        "at 4096 characters, and so cuts that of `get_all`",
    );
    assert_has(
        &with_values(600),
        "more than 5000 bytes, and so from that of `get_all`",
    );
    assert_has(&described(21_000), "and so cannot show `get_all`");
}

#[test]
fn a_name_must_leave_room_for_a_clients_prefix() {
    let named = |length| check([("a".repeat(length), "Reads.".to_owned())], &[]).stderr;

    assert_eq!(named(53), "");
    assert_has(&named(54), "prefix such as `mcp__shop__`");
    assert_has(&named(64), "use at most 53 characters");
}
