use serde_json::{Value, json};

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

/// The effects found, as in "breaking widening", and all that was said.
fn effects(old: &str, new: &str) -> (String, String) {
    let result = diff(old, new, &["--format", "json"]);
    let report: Value = serde_json::from_str(&result.stdout).expect(&result.stderr);
    let mut found = vec!["breaking", "widening", "harmless"];
    found.retain(|effect| report[effect] != json!([]));
    let is_serious = found.iter().any(|&effect| effect != "harmless");
    assert_eq!(result.code, i32::from(is_serious));
    found.retain(|&effect| !is_serious || effect != "harmless");
    (found.join(" "), result.stdout)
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
            "breaking",
            "breaking",
            "is new, and required",
        ),
        (
            "id: string",
            "id: string\n      why: { type: string, optional: true }",
            "harmless",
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
            "breaking widening",
            "breaking",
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
            "widening",
            "breaking",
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
            "breaking",
            "breaking",
            "every call now sends",
        ),
        (
            "default: 20",
            "default: 50",
            "breaking",
            "breaking",
            "review it",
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
            "harmless",
            "harmless",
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

    assert_eq!(effects(CATALOG, &with("a")).0, "breaking");
    assert_eq!(effects(&with("a, b"), &with("b, a")).0, "");
}

#[test]
fn narrower_breaks_and_wider_is_harmless_keyword_by_keyword() {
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
        assert_eq!(found, "harmless", "{narrow}{said}");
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
        assert_eq!(found, "breaking");
        assert_has(&said, "review it");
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
        "too many changed alternatives to compare, review it",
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
