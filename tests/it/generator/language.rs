//! The generated types, their published schemas, and what a caller is told about a wrong value.

use serde_json::{Value, json};

use self::catalog::types;

echo_api!("language"; query Query, draw Draw, names Names, loose Loose, hidden Hidden, empty Empty,);

const MARK: &str = "MARKED";

#[tokio::test]
async fn a_recursive_type_compiles_and_its_schema_resolves_alone() {
    let api = api().await;
    let leaf = types::Filter {
        field: Some("a".into()),
        all: None,
        not: None,
    };
    let filter = types::Filter {
        field: None,
        all: Some(vec![leaf.clone()]),
        not: Some(Box::new(leaf)),
    };
    let request = catalog::Query {
        filter: Some(filter),
        tree: Some(types::Tree(vec![types::Tree(vec![])])),
        knot: Some(types::Knot::Integer(1)),
    };
    let arguments = serde_json::to_value(&request).unwrap();

    let (answer, _) = api.call("query", &arguments.to_string()).await;

    assert_eq!(
        serde_json::from_str::<catalog::Query>(answer.content()).unwrap(),
        request
    );
    let validator =
        jsonschema::validator_for(&api.published().await["query"]["inputSchema"]).unwrap();
    assert!(
        validator.is_valid(&arguments)
            && !validator.is_valid(&json!({ "filter": { "not": { "all": [{ "field": 1 }] } } }))
    );
}

#[tokio::test]
async fn a_violation_speaks_of_the_branch_that_was_meant() {
    let api = api().await;
    for (shape, violations) in [
        (
            json!({ "kind": "square", "side": "2" }),
            vec!["/shape/side must be a number, not a string; send it unquoted"],
        ),
        (
            json!({ "kind": "square", "radius": 2 }),
            vec![
                "/shape/radius is not a known property; use `kind` or `side`",
                "/shape/side is required: send a number",
            ],
        ),
        (
            json!({ "kind": "sqare", "side": 2 }),
            vec![r#"/shape/kind must be `"circle"` or `"square"`; did you mean `"square"`?"#],
        ),
        (
            json!("square"),
            vec!["/shape must be an object, not a string"],
        ),
    ] {
        assert_eq!(
            api.refusal("draw", &json!({ "shape": shape }).to_string())
                .await,
            violations
        );
    }
}

#[test]
fn unions_enums_and_defaults_decode_to_their_variants() {
    let call = catalog::Call::from_json("draw", r#"{"shape":{"side":2,"kind":"square"}}"#).unwrap();

    let shape = types::Shape::Square(types::ShapeSquare { side: 2.0 });
    assert_eq!(
        call,
        catalog::Call::Draw(catalog::Draw {
            shape,
            colour: types::DrawColour::Teal
        })
    );
    assert_eq!(
        (call.operation().name(), types::DrawColour::Teal.to_string()),
        ("draw", "teal".into())
    );
    assert!(
        catalog::Call::from_json("draw", "{}")
            .unwrap_err()
            .to_string()
            .contains("`/shape` is required")
    );
    assert!(serde_json::from_str::<types::DrawColour>("null").is_err());
}

#[tokio::test]
async fn awkward_names_keep_their_wire_names() {
    let request = catalog::Names {
        r#type: "t".into(),
        self_: "s".into(),
        _2fa: true,
        user_id_2: -1,
        user_id: u64::MAX,
        vote: types::Option::Minus1,
    };
    let wire = r#"{"type":"t","self":"s","2fa":true,"userId":-1,"user_id":18446744073709551615,"vote":"-1"}"#;

    let (answer, seen) = api()
        .await
        .call("names", &serde_json::to_string(&request).unwrap())
        .await;

    assert_eq!(
        (answer.content(), &seen.unwrap().body[..]),
        (wire, wire.as_bytes())
    );
    assert_eq!(
        json!([types::Option::Plus1, types::Option::Empty]),
        json!(["+1", ""])
    );
}

#[tokio::test]
async fn a_description_is_published_unchanged() {
    assert_eq!(
        api().await.published().await["names"]["description"],
        "Text in code: */ \"# {}\n```\npanic!()\n```"
    );
}

#[tokio::test]
async fn schemas_have_the_form_that_every_provider_accepts() {
    let published = api().await.published().await;

    assert_eq!(
        published["empty"]["inputSchema"],
        json!({ "type": "object", "properties": {}, "additionalProperties": false })
    );
    let loose = &published["loose"]["inputSchema"]["properties"];
    assert_eq!(
        (
            &loose["list"]["items"],
            &loose["anything"],
            &loose["map"]["additionalProperties"]
        ),
        (&json!({}), &json!({}), &json!(true))
    );
    assert!(
        !published["draw"].to_string().contains("$ref"),
        "a type that is not recursive is written out"
    );
}

#[tokio::test]
async fn all_violations_come_at_once_up_to_32_and_none_is_long() {
    let api = api().await;
    let many: Value = (0..1000)
        .map(|index| (format!("{index}{}", "x".repeat(1000)), json!(1)))
        .collect();

    assert_eq!(api.refusal("names", "{}").await.len(), 6);
    let violations = api.refusal("names", &many.to_string()).await;
    assert_eq!(violations.len(), 32);
    assert!(violations.iter().all(|violation| violation.len() < 250));
}

#[tokio::test]
async fn a_private_value_is_in_no_violation() {
    let arguments = json!({ "named": MARK, "nmaed": MARK, "list": MARK, "record": { MARK: MARK }, "map": { MARK: MARK }, "either": [MARK] });

    let (answer, _) = api().await.call("hidden", &arguments.to_string()).await;

    assert_eq!(answer.violations().len(), 7);
    assert!(!answer.text.contains(MARK), "{}", answer.text);
    assert!(
        !serde_json::from_value::<catalog::Hidden>(arguments)
            .unwrap_err()
            .to_string()
            .contains(MARK)
    );
}

#[test]
fn a_private_value_is_in_no_debug_output() {
    let arguments = json!({ "visible": "shown", "named": MARK.repeat(5), "list": [MARK], "record": { "pin": MARK }, "map": { MARK: 1 }, "either": MARK });
    let request: catalog::Hidden = serde_json::from_value(arguments.clone()).unwrap();

    let shown = format!(
        "{:#?} {:?} {:?}",
        catalog::Call::Hidden(request.clone()),
        request.record,
        request.either
    );

    assert!(shown.contains("shown") && !shown.contains(MARK), "{shown}");
    assert_eq!(json!(request), arguments);
}

#[tokio::test]
async fn deep_nesting_is_refused_and_overflows_nothing() {
    let api = api().await;
    let nested = |argument: &str, depth: usize| {
        format!(
            r#"{{"{argument}":{}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };

    assert_eq!(
        api.call("query", &nested("tree", 63)).await.0.facts()["outcome"],
        "completed"
    );
    assert_eq!(
        api.refusal("query", &nested("tree", 64)).await,
        [" nests deeper than 64 levels"]
    );
    assert_eq!(
        api.refusal("loose", &nested("anything", 1_000_000)).await,
        [" nests deeper than 64 levels"]
    );
    assert!(serde_json::from_str::<catalog::Loose>(&nested("anything", 100_000)).is_err());
    assert!(catalog::Call::from_json("loose", &nested("anything", 100_000)).is_err());
    let rest = axum::http::Request::post("/loose")
        .header("content-type", "application/json")
        .body(nested("anything", 500_000).into());
    assert_eq!(
        crate::support::send(&api.app, rest.unwrap()).await.status,
        400
    );
}

/// With exponential or quadratic work, neither of these would finish.
#[tokio::test]
async fn recursive_unions_and_large_sets_are_judged() {
    let api = api().await;
    let knot = format!(r#"{{"knot":{}"x"{}}}"#, "[".repeat(60), "]".repeat(60));
    let mut set: Vec<Value> = (0..100_000).map(Value::from).collect();

    assert!(api.refusal("query", &knot).await[0].starts_with("/knot/0/0/"));
    assert_eq!(
        api.call("loose", &json!({ "set": set }).to_string())
            .await
            .0
            .facts()["outcome"],
        "completed"
    );
    set.push(json!(7.0));
    assert_eq!(
        api.refusal("loose", &json!({ "set": set }).to_string())
            .await,
        ["/set/100000 repeats item 7; the items must be unique"]
    );
}

#[tokio::test]
async fn bytes_are_strict_base64_and_decode_to_a_vec() {
    assert_eq!(
        serde_json::from_str::<catalog::Loose>(r#"{"data":"AP8="}"#)
            .unwrap()
            .data,
        Some(vec![0, 255])
    );
    assert_eq!(
        api().await.refusal("loose", r#"{"data":"AP8"}"#).await,
        ["/data must be base64, with padding and no line breaks"]
    );
}

#[test]
fn a_derived_schema_can_embed_a_recursive_request() {
    #[derive(schemars::JsonSchema)]
    #[allow(dead_code)]
    struct Outer {
        query: catalog::Query,
    }
    let draft7 = schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Outer>();
    for schema in [schemars::schema_for!(Outer), draft7] {
        let validator = jsonschema::validator_for(schema.as_value()).unwrap();

        assert!(
            validator.is_valid(&json!({ "query": { "tree": [[]] } }))
                && !validator.is_valid(&json!({ "query": { "tree": [1] } }))
        );
    }
}
