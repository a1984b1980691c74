//! A narrower view hides tools from the list and from calls.

use toolroute::Mcp;

use crate::support::scripted::{Scripted, mount};
use crate::support::{call, list, send};

#[tokio::test]
async fn a_tool_outside_the_view_cannot_be_listed_or_called() {
    let api = Scripted::ok();
    let tools = api.tools().await;
    assert_eq!(
        send(&mount(Mcp::new(tools.clone())), list())
            .await
            .tool_names()
            .len(),
        8
    );
    for (view, listed, hidden) in [
        (
            tools.read_only(),
            vec!["read", "redacted", "usage", "file"],
            "write",
        ),
        (
            tools.groups(["basics", "extras"]).unwrap(),
            vec!["read", "write", "redacted"],
            "usage",
        ),
        (
            tools.read_only().groups(["basics"]).unwrap(),
            vec!["read"],
            "write",
        ),
    ] {
        let app = mount(Mcp::new(view));

        assert_eq!(send(&app, list()).await.tool_names(), listed);
        assert_eq!(send(&app, call(hidden, "{}")).await.code(), -32601);
    }
    assert_eq!(api.runs(), 0);
}

#[tokio::test]
async fn an_unknown_group_is_an_error() {
    let error = Scripted::ok().tools().await.groups(["basic"]).unwrap_err();

    assert!(
        error
            .to_string()
            .ends_with("no operation has `group: basic`; did you mean `basics`?")
    );
}
