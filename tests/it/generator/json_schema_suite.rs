//! The JSON Schema Test Suite's verdicts, through compiled generated code.

use serde_json::json;
use toolroute_codegen::__private::load_text;
use toolroute_corpus::suite;

include!(concat!(env!("OUT_DIR"), "/suite.rs"));

#[tokio::test]
#[ignore = "needs the suite's files"]
async fn each_expressible_case_gets_the_suites_verdict() {
    let folder = crate::support::outside("TOOLROUTE_DATA").join("json-schema");
    let (_, cases) = suite::read(Some(&folder), |catalog| {
        load_text("", &catalog.to_string()).catalog.is_some()
    })
    .unwrap();
    let api = api().await;
    let (mut passed, mut failed, mut inexpressible) = (0, Vec::new(), Vec::new());

    for case in cases {
        let Some(tool) = &case.operation else {
            inexpressible.push(case.name);
            continue;
        };
        let arguments = json!({ "value": case.data }).to_string();
        let completes = api.call(tool, &arguments).await.0.facts()["outcome"] == "completed";
        let deserializes = (api.typed(tool).round_trip)(&arguments).is_ok();
        if [completes, deserializes] == [case.valid; 2] {
            passed += 1
        } else {
            failed.push(case.name)
        }
    }

    println!(
        "{inexpressible:#?}\nsuite: passed {passed}, failed {}, not expressible {}",
        failed.len(),
        inexpressible.len()
    );
    assert_eq!(failed, [""; 0]);
    assert!(passed >= 684, "the translation has lost cases");
}
