use serde_json::Value;

use crate::support::{Folder, Run, assert_has};

const CATALOG: &str = "\
version: 1
name: shop
scopes: { staff: [], customer: [customer_id] }
operations:
  list_orders:
    description: List orders.
    sensitivity: read
    redact: [/items/*/card]
    input:
      limit: { type: integer, default: 20 }
      status: { fixed: open }
      owner: { from: key.customer_id }
    only: [customer]
    rest: GET /orders
  refund:
    description: Refund an order.
    sensitivity: destructive
    external: true
    idempotency: key
    approval: required
    input:
      id: string
      note: { type: string, private: true }
    rest:
      staff: POST /orders/{id}/refund
      customer: deny staff_only
ceremonies:
  keys:
    reason: Mints access.
    routes:
      - POST /keys/{id}
      - ANY /admin/**
";

fn diff(old: &str, new: &str, options: &[&str]) -> Run {
    Folder::with(&[("old", old), ("new", new)]).run(&[&["diff", "old", "new"], options].concat())
}

/// The effects found, as in "breaking widening", and all that was said. What is left to review is
/// also in the lists of the gate, and is named only as "review".
fn effects(old: &str, new: &str) -> (String, String) {
    let result = diff(old, new, &["--format", "json"]);
    let report: Value = serde_json::from_str(&result.stdout).expect(&result.stderr);
    let list = |effect: &str| report[effect].as_array().unwrap();
    let gate = ["breaking", "widening", "extending"];
    assert!((list("review").iter()).all(|own| gate.iter().all(|kind| list(kind).contains(own))));
    let mut found = Vec::from(gate);
    found.retain(|effect| list(effect).len() > list("review").len());
    found.extend((!list("review").is_empty()).then_some("review"));
    assert_eq!(result.code, i32::from(!found.is_empty()));
    if found.is_empty() {
        found.extend(
            ["wording", "harmless"]
                .iter()
                .filter(|effect| !list(effect).is_empty()),
        );
    }
    (found.join(" "), result.stdout)
}

#[test]
fn a_parameter_that_becomes_a_wildcard_reaches_further() {
    let on = |route| {
        with_argument("string", "")
            .replace("/act", route)
            .replace("types: {  }\n", "")
    };

    let (found, report) = effects(&on("/act/{value}"), &on("/act/{*value}"));

    assert_eq!(found, "widening", "{report}");
}

fn with_argument(schema: &str, types: &str) -> String {
    format!(
        "version: 1\nname: a\ntypes: {{ {types} }}\noperations:\n  act:\n    description: Act.\n    \
         sensitivity: write\n    rest: POST /act\n    input:\n      value: {schema}\n"
    )
}

#[test]
fn each_change_to_a_catalog_has_its_effect() {
    let tool =
        "  ping:\n    description: Ping.\n    sensitivity: read\n    rest: GET /ping\nceremonies:";
    for (from, to, forwards, backwards, message) in [
        (
            "ceremonies:",
            tool,
            "widening",
            "breaking",
            "a new `read` tool, on `GET /ping`",
        ),
        (
            "id: string",
            "id: string\n      why: string",
            "breaking extending",
            "breaking extending",
            "is new, and required",
        ),
        (
            "id: string",
            "id: string\n      why: { type: string, optional: true }",
            "extending",
            "breaking",
            "may be left out",
        ),
        (
            "GET /orders",
            "GET /all-orders",
            "widening",
            "widening",
            "went from `GET /orders` to `GET /all-orders`",
        ),
        (
            "    only: [customer]\n    rest: GET /orders",
            "    rest: { customer: GET /orders, staff: deny customer_key_required }",
            "",
            "",
            "",
        ),
        (
            "deny staff_only",
            "POST /orders/{id}/refund",
            "widening",
            "breaking",
            "is now open for `customer` keys",
        ),
        (
            "deny staff_only",
            "deny forbidden",
            "breaking",
            "breaking",
            "the code of its denial",
        ),
        (
            "    approval: required\n",
            "",
            "widening",
            "harmless",
            "`approval` went from `required` to `none`",
        ),
        (
            "destructive",
            "write",
            "widening",
            "harmless",
            "`sensitivity` went from",
        ),
        (
            "    external: true\n",
            "",
            "widening",
            "harmless",
            "`external` went from",
        ),
        (
            "idempotency: key",
            "idempotency: none",
            "breaking widening extending",
            "breaking extending",
            "`idempotency` went from",
        ),
        (
            "    redact: [/items/*/card]\n",
            "",
            "widening",
            "breaking",
            "is no longer redacted",
        ),
        (
            "/items/*/card",
            "/items/0/card",
            "widening",
            "breaking",
            "is no longer redacted",
        ),
        (
            ", private: true",
            "",
            "widening",
            "harmless",
            "no longer `private`",
        ),
        (
            "fixed: open",
            "fixed: all",
            "widening",
            "widening",
            "went from `fixed:",
        ),
        (
            "{ from: key.customer_id }",
            "{ type: string, optional: true }",
            "widening extending",
            "breaking widening",
            "the agent now chooses it",
        ),
        (
            "      owner: { from: key.customer_id }\n",
            "",
            "widening",
            "widening",
            "is no longer sent",
        ),
        (
            "private: true",
            "private: true, wire: role",
            "widening",
            "widening",
            "to `role` in the body",
        ),
        (
            "private: true",
            "private: true, in: query",
            "widening",
            "widening",
            "`note` in the query",
        ),
        (
            "      limit: {",
            "      page: { type: integer, default: 1 }\n      limit: {",
            "review",
            "breaking",
            "every call now sends",
        ),
        (
            "default: 20",
            "default: 50",
            "review",
            "review",
            "`default` went from `20` to `50`",
        ),
        (
            "      - ANY /admin/**\n",
            "",
            "widening",
            "harmless",
            "is no longer fenced off",
        ),
        (
            "ANY /admin/**",
            "POST /admin/**",
            "widening",
            "harmless",
            "is no longer fenced off",
        ),
        (
            "ANY /admin/**",
            "ANY /admin/users/**",
            "widening",
            "harmless",
            "is no longer fenced off",
        ),
        ("POST /keys/{id}", "POST /keys/{key}", "", "", ""),
        ("  keys:", "  api_keys:", "", "", ""),
        (
            "List orders.",
            "List your orders.",
            "wording",
            "wording",
            "the description changed",
        ),
    ] {
        assert_has(CATALOG, from);
        let new = CATALOG.replace(from, to);
        let (found, said) = effects(CATALOG, &new);
        assert_eq!(found, forwards, "{from} to {to}: {said}");
        assert_has(&said, message);
        assert_eq!(effects(&new, CATALOG).0, backwards, "{to} to {from}");
    }
}

#[test]
fn a_new_scope_widens_and_a_removed_one_breaks() {
    let new = CATALOG
        .replace("staff: [],", "staff: [], guest: [],")
        .replace(
            "      staff: POST",
            "      guest: deny no\n      staff: POST",
        );
    assert_eq!(effects(CATALOG, &new).0, "widening");
    assert_eq!(effects(&new, CATALOG).0, "breaking");
}

#[test]
fn a_scopes_ids_need_review_but_their_order_does_not() {
    let with = |ids| CATALOG.replace("staff: [],", &format!("staff: [{ids}],"));

    assert_eq!(effects(CATALOG, &with("a")).0, "review");
    assert_eq!(effects(&with("a, b"), &with("b, a")).0, "");
}

#[test]
fn narrower_breaks_and_wider_extends_keyword_by_keyword() {
    for (wide, narrow, message) in [
        ("string", "{ type: string, minLength: 1 }", "minLength"),
        (
            "{ type: string, maxLength: 9 }",
            "{ type: string, maxLength: 8 }",
            "`maxLength` went from 9 to 8",
        ),
        ("string", "{ type: string, pattern: a }", "pattern"),
        ("string", "{ type: string, format: email }", "format"),
        ("string", "bytes", "the type went"),
        ("string", "{ enum: [a] }", "now admits only"),
        (
            "{ enum: [a, b] }",
            "{ const: a }",
            "no longer admits `\\\"b\\\"`",
        ),
        ("number", "integer", "the type went"),
        ("any", "boolean", "the type went"),
        ("integer", "{ type: integer, minimum: 0 }", "minimum"),
        (
            "{ type: integer, maximum: 9007199254740993 }",
            "{ type: integer, maximum: 9007199254740992 }",
            "maximum",
        ),
        (
            "{ type: number, minimum: 0 }",
            "{ type: number, exclusiveMinimum: 0 }",
            "exclusiveMinimum",
        ),
        (
            "{ type: number, maximum: 1 }",
            "{ type: number, exclusiveMaximum: 1 }",
            "exclusiveMaximum",
        ),
        (
            "{ type: integer, multipleOf: 5 }",
            "{ type: integer, multipleOf: 10 }",
            "multipleOf",
        ),
        (
            "{ type: integer, format: uint64 }",
            "{ type: integer, minimum: 0 }",
            "format",
        ),
        ("array", "{ type: array, minItems: 1 }", "minItems"),
        ("array", "{ type: array, maxItems: 1 }", "maxItems"),
        ("array", "{ type: array, uniqueItems: true }", "uniqueItems"),
        (
            "{ type: array, items: number }",
            "{ type: array, items: integer }",
            "value[]",
        ),
        (
            "{ type: object, additionalProperties: true }",
            "{ type: object, additionalProperties: string }",
            "value.*",
        ),
        (
            "{ type: object, additionalProperties: true }",
            "{ type: object, additionalProperties: true, minProperties: 1 }",
            "minProperties",
        ),
        (
            "{ type: object, additionalProperties: true }",
            "{ type: object, additionalProperties: true, maxProperties: 1 }",
            "maxProperties",
        ),
        (
            "{ type: string, nullable: true }",
            "string",
            "no longer admits null",
        ),
        (
            "{ type: string, optional: true }",
            "string",
            "is now required",
        ),
        (
            "{ anyOf: [string, integer] }",
            "string",
            "no longer admits a value of type `integer`",
        ),
        (
            "{ oneOf: [boolean, string, integer] }",
            "{ oneOf: [integer, string] }",
            "`boolean`",
        ),
        (
            "{ anyOf: [boolean, string] }",
            "{ anyOf: [{ type: string, maxLength: 1 }, boolean] }",
            "maxLength",
        ),
    ] {
        let (wide, narrow) = (with_argument(wide, ""), with_argument(narrow, ""));
        let (found, said) = effects(&wide, &narrow);
        assert_eq!(found, "breaking", "{narrow}{said}");
        assert_has(&said, message);
        let (found, said) = effects(&narrow, &wide);
        assert_eq!(found, "extending", "{narrow}{said}");
    }
}

#[test]
fn a_union_is_compared_by_its_alternatives_however_they_are_grouped() {
    let [mail, sms, none] =
        [("mail", "to"), ("sms", "phone"), ("none", "why")].map(|(tag, field)| {
            format!("{{ type: object, properties: {{ by: {{ const: {tag} }}, {field}: string }} }}")
        });
    let flat = with_argument(&format!("{{ anyOf: [{mail}, {sms}, {none}] }}"), "");
    let nested = with_argument(
        &format!("{{ anyOf: [{{ oneOf: [{mail}, {sms}] }}, {none}] }}"),
        "",
    );
    let fewer = with_argument(&format!("{{ anyOf: [{mail}, {sms}] }}"), "");

    assert_eq!(diff(&nested, &flat, &[]).stdout, "No change.\n");
    assert_eq!(diff(&flat, &nested, &[]).stdout, "No change.\n");
    assert_eq!(
        diff(&nested, &fewer, &[]).stdout,
        "Breaks callers:\n  act, `value.by`: no longer admits `\"none\"`\n"
    );
}

#[test]
fn a_recursive_union_is_the_same_named_or_written_out() {
    let list = "{ type: array, items: Tree }";
    let types = format!("Tree: {{ anyOf: [string, {list}] }}");
    let named = with_argument("{ anyOf: [boolean, Tree] }", &types);
    let written_out = with_argument(&format!("{{ anyOf: [boolean, string, {list}] }}"), &types);

    assert_eq!(diff(&named, &written_out, &[]).stdout, "No change.\n");
}

#[test]
fn what_cannot_be_told_is_for_review() {
    for (old, new) in [
        (
            "{ type: string, pattern: a+ }",
            "{ type: string, pattern: a* }",
        ),
        (
            "{ oneOf: [integer, string] }",
            "{ oneOf: [integer, string, number] }",
        ),
    ] {
        let (found, said) = effects(&with_argument(old, ""), &with_argument(new, ""));
        assert!(found.ends_with("review"), "{said}");
    }
}

#[test]
fn an_object_that_opens_widens() {
    let [closed, open] = ["object", "{ type: object, additionalProperties: true }"]
        .map(|schema| with_argument(schema, ""));
    assert_eq!(effects(&closed, &open).0, "widening");
    assert_eq!(effects(&open, &closed).0, "breaking");
}

#[test]
fn names_are_looked_through_even_in_recursion() {
    let tree = |name: &str, leaf: &str| {
        let types = format!(
            "{name}: {{ type: object, properties: {{ leaf: {leaf}, more: {{ type: array, items: {name} }} }} }}"
        );
        with_argument(name, &types)
    };
    assert_eq!(
        diff(&tree("Tree", "number"), &tree("Node", "number"), &[]).stdout,
        "No change.\n"
    );
    assert_eq!(
        diff(&tree("Tree", "number"), &tree("Node", "integer"), &[]).stdout,
        "Breaks callers:\n  act, `value.leaf`: the type went from `number` to `integer`\n"
    );
}

#[test]
fn types_that_double_at_each_level_are_compared_once() {
    let doubling = |leaf: &str| {
        let levels = (0..30).map(|level| {
            format!(
                "T{level}: {{ type: object, properties: {{ a: T{0}, b: T{0} }} }}, ",
                level + 1
            )
        });
        with_argument("T0", &format!("{}T30: {leaf}", levels.collect::<String>()))
    };
    assert_eq!(
        effects(&doubling("number"), &doubling("integer")).0,
        "breaking"
    );
}

#[test]
fn text_has_a_section_for_each_effect() {
    let new = CATALOG
        .replace("    approval: required\n", "")
        .replace("id: string", "id: integer")
        .replace("List orders", "Orders");
    let result = diff(CATALOG, &new, &[]);
    assert_eq!(
        result.stdout,
        "\
Breaks callers:
  refund, `id`: the type went from `string` to `integer`

Widens an agent's authority:
  refund: `approval` went from `required` to `none`

Changes what a model reads:
  list_orders: the description changed
    - List orders.
    + Orders.
"
    );
}

#[test]
fn an_invalid_catalog_is_not_compared() {
    let result = diff(CATALOG, &CATALOG.replace("id: string", "id: strng"), &[]);
    assert_eq!((result.code, result.stdout.as_str()), (1, ""));
    assert_has(&result.stderr, "--> new:");
}

/// Trying every pair would pass the limit on comparisons, and the answer would be "review it".
#[test]
fn a_large_tagged_union_is_compared_branch_by_branch() {
    let union = |tags: &mut dyn Iterator<Item = usize>| {
        let branches = tags.map(|tag| {
            format!("{{ type: object, properties: {{ id: string, by: {{ const: t{tag} }} }} }}")
        });
        with_argument(
            &format!("{{ oneOf: [{}] }}", Vec::from_iter(branches).join(", ")),
            "",
        )
    };

    let result = diff(&union(&mut (0..1000)), &union(&mut (1..1000).rev()), &[]);

    assert_eq!(
        result.stdout,
        "Breaks callers:\n  act, `value.by`: no longer admits `\"t0\"`\n"
    );
}

#[test]
fn a_large_union_without_a_tag_is_given_up_at_a_limit() {
    let union = |letter: char| {
        let branches = (0..1000)
            .map(|index| format!("{{ type: object, properties: {{ {letter}{index}: string }} }}"));
        with_argument(
            &format!("{{ anyOf: [{}] }}", Vec::from_iter(branches).join(", ")),
            "",
        )
    };

    assert_eq!(diff(&union('a'), &union('a'), &[]).stdout, "No change.\n");
    assert_has(
        &diff(&union('a'), &union('b'), &[]).stdout,
        "review it:\n  act, `value`: has too many changed alternatives to compare",
    );
}

#[test]
fn one_lost_value_is_found_in_a_long_enum() {
    let from = |first: usize| {
        let values = Vec::from_iter((first..50_000).map(|index| format!("v{index}")));
        with_argument(&format!("{{ enum: [{}] }}", values.join(", ")), "")
    };

    assert_eq!(
        diff(&from(0), &from(1), &[]).stdout,
        "Breaks callers:\n  act, `value`: no longer admits `\"v0\"`\n"
    );
}

#[test]
fn a_narrower_condition_or_a_weaker_same_effect_widens() {
    let with = |keys: &str| {
        let more = "      to: string\n    idempotency: key\n";
        format!("{}{more}    {keys}\n", with_argument("integer", ""))
    };
    let over = |least: u32| format!("approval: {{ when: {{ value: {{ minimum: {least} }} }} }}");
    let same = |names, time| format!("same_effect: {{ arguments: [{names}], within: {time} }}");
    let both = "approval: { when: { value: { minimum: 5 }, to: { const: x } } }";
    let either = "approval: { when: [{ value: { minimum: 5 } }, { to: { const: x } }] }";
    let only = |names| format!("approval: {{ when: {{ to: {{ enum: [{names}] }} }} }}");
    for (strict, lax, backwards) in [
        ("approval: required".to_owned(), over(5), "harmless"),
        (over(5), over(6), "harmless"),
        (over(5), both.to_owned(), "harmless"),
        (either.to_owned(), over(5), "harmless"),
        (only("x, y"), only("x"), "harmless"),
        (over(5), "approval: none".to_owned(), "harmless"),
        (same("to", "10m"), same("to", "9m"), "breaking"),
        (same("to", "10m"), same("to, value", "10m"), "breaking"),
    ] {
        assert_eq!(effects(&with(&strict), &with(&lax)).0, "widening", "{lax}");
        assert_eq!(effects(&with(&lax), &with(&strict)).0, backwards, "{lax}");
    }
}

#[test]
fn a_changed_condition_says_when_approval_was_needed_and_when_it_is() {
    let with =
        |approval: &str| format!("{}    approval: {approval}\n", with_argument("integer", ""));
    let over = |least: u32| with(&format!("{{ when: {{ value: {{ minimum: {least} }} }} }}"));

    assert_has(
        &diff(&over(5), &over(6), &[]).stdout,
        r#"`approval` was needed when `value: {"minimum":5}`, and is now needed when `value: {"minimum":6}`, so some calls may no longer wait for a person"#,
    );
    assert_has(
        &diff(&with("required"), &over(5), &[]).stdout,
        "`approval` was needed for every call, and is now needed when `value",
    );
}

#[test]
fn each_step_down_in_approval_or_idempotency_widens() {
    let with =
        |key: &str, value: &str| format!("{}    {key}: {value}\n", with_argument("integer", ""));
    for (key, ladder) in [
        ("approval", ["required", "client", "none"]),
        ("idempotency", ["key", "own_key", "none"]),
    ] {
        for [higher, lower] in [[0, 1], [1, 2], [0, 2]].map(|pair| pair.map(|step| ladder[step])) {
            let down = diff(
                &with(key, higher),
                &with(key, lower),
                &["--fail-on", "widening"],
            );
            let up = diff(
                &with(key, lower),
                &with(key, higher),
                &["--fail-on", "widening"],
            );

            let message = format!("authority:\n  act: `{key}` went from `{higher}` to `{lower}`");
            assert_has(&down.stdout, &message);
            assert_eq!([down.code, up.code], [1, 0], "{}", up.stdout);
        }
    }
}

#[test]
fn what_a_union_newly_admits_or_sends_is_never_no_change() {
    let with_default = |number| {
        format!("{{ type: object, properties: {{ n: {{ type: integer, default: {number} }} }} }}")
    };
    let (one, two) = (with_default(1), with_default(2));
    let positive = "{ type: integer, minimum: 1 }";
    for (old, new, expected, message) in [
        (
            format!("{{ type: integer, maximum: 100, anyOf: [{positive}] }}"),
            positive.to_owned(),
            "extending",
            "`maximum: 100` is gone",
        ),
        (
            "{ type: integer, anyOf: [number] }".into(),
            "number".into(),
            "review",
            "`type` beside the union",
        ),
        (
            "{ enum: [a], anyOf: [string] }".into(),
            "{ anyOf: [string] }".into(),
            "extending",
            "no longer limited to listed values",
        ),
        (
            "{ oneOf: [string, { const: admin }] }".into(),
            "{ anyOf: [string, { const: admin }] }".into(),
            "extending review",
            "now also admits `\\\"admin",
        ),
        (
            "{ oneOf: [number, integer] }".into(),
            "{ anyOf: [number, integer] }".into(),
            "review",
            "`oneOf` changed",
        ),
        (
            format!("{{ anyOf: [{one}, {two}] }}"),
            format!("{{ anyOf: [{two}, {one}] }}"),
            "review",
            "read as the first",
        ),
        (
            "{ anyOf: [integer, string], in: query }".into(),
            "{ anyOf: [string, integer], in: query }".into(),
            "review",
            "read as the first",
        ),
        (
            "{ type: bytes, enum: [AA==] }".into(),
            "{ type: string, enum: [AA==] }".into(),
            "review",
            "from `bytes` to `string`",
        ),
    ] {
        let (found, said) = effects(&with_argument(&old, ""), &with_argument(&new, ""));

        assert_eq!(found, expected, "{old}\n{said}");
        assert_has(&said, message);
    }
}

#[test]
fn a_supplied_value_that_is_no_longer_private_widens() {
    let inner =
        "{ type: object, properties: { pin: { type: string, private: true } }, fixed: { pin: a } }";
    for (private, types) in [
        ("{ fixed: s3cret, private: true }", ""),
        ("{ from: key.id, private: true }", ""),
        (
            "{ type: Pin, fixed: a, private: true }",
            "Pin: { type: string, private: true }",
        ),
        (inner, ""),
    ] {
        let [old, new] = [private, &private.replace(", private: true", "")]
            .map(|schema| with_argument(schema, types) + "scopes: { user: [id] }\n");

        let (found, said) = effects(&old, &new);

        assert_eq!(found, "widening", "{private}");
        assert_has(&said, "no longer `private`");
        assert!(!said.contains("s3cret"));
    }
}

#[test]
fn a_wider_argument_is_reported_in_words_that_say_what_happened() {
    let closed = "{ type: object, properties: { name: string } }";
    let any_field = "to `any`, so an agent can set any field";
    for (old, new, expected) in [
        (
            closed,
            "any",
            format!("Widens an agent's authority:\n  act, `value`: the type went from `object` {any_field}\n"),
        ),
        (
            &format!("{{ type: array, items: {closed} }}"),
            "any",
            format!("Widens an agent's authority:\n  act, `value`: the type went from `array` {any_field}\n"),
        ),
        (
            "boolean",
            "{ fixed: true }",
            "Breaks callers:\n  act, `value`: is no longer an argument\n\nWidens an agent's authority:\n  \
             act, `value`: was the agent's choice, and is now always sent as `fixed: true`\n".to_owned(),
        ),
    ] {
        assert_eq!(diff(&with_argument(old, ""), &with_argument(new, ""), &[]).stdout, expected);
    }
}

#[test]
fn describing_each_listed_value_is_only_wording() {
    let described = "{ const: a, description: First. }, { const: b, description: Second. }";
    for (plain, described) in [
        ("{ enum: [a, b] }", format!("{{ oneOf: [{described}] }}")),
        (
            "{ enum: [b, a] }",
            format!("{{ type: string, anyOf: [{described}] }}"),
        ),
        (
            "{ oneOf: [integer, { enum: [a, b] }] }",
            format!("{{ oneOf: [integer, {described}] }}"),
        ),
        (
            "{ oneOf: [{ const: a, description: Second. }, { const: b, description: First. }] }",
            format!("{{ oneOf: [{described}] }}"),
        ),
    ] {
        let (plain, described) = (with_argument(plain, ""), with_argument(&described, ""));

        for (found, said) in [effects(&plain, &described), effects(&described, &plain)] {
            assert_eq!(found, "wording", "{said}");
            assert_has(&said, "Second.");
        }
    }
}

#[test]
fn a_change_in_a_type_is_found_though_it_was_first_met_in_a_wrong_pairing() {
    let types = |most: u8| {
        format!(
            "A: {{ type: object, properties: {{ b: {{ type: B, optional: true }}, n: {{ type: integer, maximum: 1 }} }} }}, \
             B: {{ type: object, properties: {{ a: A }} }}, \
             C: {{ type: object, properties: {{ b: {{ type: D, optional: true }}, n: {{ type: integer, maximum: {most} }} }} }}, \
             D: {{ type: object, properties: {{ a: C }} }}"
        )
    };
    let with = |branches, last| {
        with_argument(
            &format!(
                "{{ type: object, properties: {{ u: {{ anyOf: [{branches}] }}, last: {last} }} }}"
            ),
            &types(9),
        )
    };

    let said = diff(&with("A, C", "B"), &with("C, A", "D"), &[]).stdout;

    assert_has(&said, "`value.last.a.n`: `maximum` went from 1 to 9");
}

#[test]
fn a_key_without_a_rule_is_left_to_review_which_fails_each_gate() {
    let new = CATALOG.replace("    only:", "    group: public\n    only:");

    for kind in ["breaking", "widening", "extending", "review"] {
        let result = diff(CATALOG, &new, &["--fail-on", kind]);

        assert_eq!(
            (result.code, result.stdout.as_str()),
            (
                1,
                "May break or widen, so review it:\n  list_orders: `group` went from unset to `public`\n"
            )
        );
    }
}

#[test]
fn a_body_that_is_newly_sent_empty_is_another_request() {
    let without = with_argument("{ type: string, in: query }", "");

    assert_eq!(
        effects(&without, &format!("{without}    encoding: json\n")).0,
        "widening"
    );
}

#[test]
fn listing_an_operation_or_calling_another_widens_and_the_review_shows_both() {
    let catalog = |listed: bool, calls: &str| {
        format!(
            "version: 1\nname: shop\noperations:
  find: {{ description: Finds., sensitivity: read, listed: {listed}, rest: GET /find }}
  count: {{ description: Counts., sensitivity: read, rest: GET /count }}
  report: {{ description: Reports., sensitivity: read, calls: [{calls}], rest: GET /report }}"
        )
    };
    let base = catalog(false, "count");

    assert_eq!(effects(&base, &catalog(true, "count")).0, "widening");
    assert_eq!(effects(&catalog(true, "count"), &base).0, "breaking");
    assert_eq!(effects(&base, &catalog(false, "count, find")).0, "widening");
    let folder = Folder::with(&[("catalog.yaml", &base)]);
    folder.run(&["generate", "--out", "out"]);
    let review = std::fs::read_to_string(folder.path("out/REVIEW.md")).unwrap();
    assert_has(&review, "**calls** `count`");
    assert_has(&review, "An agent cannot list or call these.");
}
