//! Our client and the official ones finish jobs, and receive progress.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, GetTaskParams,
    ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use toolroute::client::Client;
use toolroute::report::Fault;
use toolroute_corpus::count;

use super::*;
use crate::endpoint::model_clients::run;
use crate::support::listen;

fn export(milliseconds: u64) -> Value {
    json!({ "project": "p", "milliseconds": milliseconds, "operation_key": "k" })
}

async fn url(api: &Api) -> String {
    format!("http://{}/mcp", listen(api.app(None).await).await)
}

#[tokio::test]
async fn our_client_shows_progress_and_follows_a_task() {
    let (api, seen) = (Api::default(), Arc::new(Mutex::new(Vec::new())));
    let (shown, url) = (seen.clone(), url(&api).await);
    let client = Client::builder(&url)
        .bearer("ann")
        .on_progress(move |update| {
            shown
                .lock()
                .unwrap()
                .push((update.tool.to_owned(), update.done, update.total))
        });
    let client = client.build().unwrap();
    let impatient = Client::builder(&url)
        .bearer("bob")
        .timeout(Duration::from_secs(8))
        .build()
        .unwrap();
    let (scan, short, long) = (json!({ "tenths": 26 }), export(6000), export(600_000));

    let (scanned, exported, left) = tokio::join!(
        client.call("rescan", &scan),
        client.call("start_export", &short),
        impatient.call("start_export", &long)
    );

    assert_eq!(scanned.unwrap().outcome(), Outcome::Completed);
    assert!(
        seen.lock()
            .unwrap()
            .contains(&("rescan".to_owned(), 26.0, Some(26.0)))
    );
    assert_eq!(
        exported
            .unwrap()
            .into_output()
            .unwrap()
            .json::<Value>()
            .unwrap()["state"],
        "finished"
    );
    let left = left.unwrap();
    assert_eq!(
        (left.outcome(), left.fault()),
        (Outcome::Uncertain, Some(Fault::UnfinishedTask))
    );
}

#[tokio::test]
async fn rmcps_client_follows_a_task() {
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let transport = StreamableHttpClientTransportConfig::with_uri(url(&Api::default()).await)
        .auth_header("ann");
    let mut config = ClientConfig::default();
    config.capabilities = ClientCapabilities::builder().enable_tasks().build();
    let mode = ClientLifecycleMode::Discover {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
    };
    let client = config
        .serve_with_lifecycle(StreamableHttpClientTransport::from_config(transport), mode)
        .await
        .unwrap();
    let call = CallToolRequestParams::new("start_export")
        .with_arguments(export(6000).as_object().unwrap().clone());

    let CallToolResponse::Task(created) = client.call_tool_once(call).await.unwrap() else {
        panic!("no task");
    };

    let ended = loop {
        let task = json!(
            client
                .get_task(GetTaskParams::new(created.task.task_id.clone()))
                .await
                .unwrap()
        );
        if task["status"] != "working" {
            break task;
        }
        sleep(Duration::from_millis(300)).await;
    };
    assert_eq!(ended["result"]["structuredContent"]["state"], "finished");
}

#[tokio::test]
async fn the_rmcp_adapter_passes_progress_on() {
    struct Listener(Arc<Mutex<Vec<f64>>>);
    impl rmcp::ClientHandler for Listener {
        async fn on_progress(
            &self,
            params: rmcp::model::ProgressNotificationParam,
            _: rmcp::service::NotificationContext<rmcp::RoleClient>,
        ) {
            self.0.lock().unwrap().push(params.progress);
        }
    }
    let handler = toolroute::rmcp::RmcpTools::new(Api::default().tools(None).await)
        .bearer_from_env("TOOLROUTE_TEST_TOKEN");
    let ((near, far), seen) = (tokio::io::duplex(1 << 16), Arc::default());
    let (_server, client) = tokio::join!(
        rmcp::ServiceExt::serve(handler.unwrap(), far),
        rmcp::ServiceExt::serve(Listener(Arc::clone(&seen)), near)
    );

    let call = CallToolRequestParams::new("rescan")
        .with_arguments(json!({ "tenths": 10 }).as_object().unwrap().clone());
    client.unwrap().call_tool(call).await.unwrap();

    assert!(seen.lock().unwrap().len() >= 2);
}

async fn finishes_a_job_and_receives_progress(interpreter: &str, script: &str, major: &str) {
    let api = Api::default();
    // The short job outlasts the wait of `start_export`, and the long one each client's default timeout.
    let (tool, arguments) = match count(0, 1) {
        0 => ("start_export", export(7000)),
        _ => (
            "start_report",
            json!({ "project": "p", "milliseconds": 150_000 }),
        ),
    };

    let seen = run(
        interpreter,
        script,
        &[major, tool, &arguments.to_string()],
        api.app(None).await,
    )
    .await;

    assert!(
        seen["job"].as_str().unwrap().contains("finished") && api.data().jobs.len() == 1,
        "{seen}"
    );
    let progress = Vec::from_iter(
        seen["progress"]
            .as_array()
            .unwrap()
            .iter()
            .map(|done| done.as_f64().unwrap()),
    );
    assert!(
        progress.len() >= 3 && progress.is_sorted_by(|a, b| a < b),
        "{seen}"
    );
}

#[tokio::test]
#[ignore = "needs the Python and TypeScript SDKs"]
async fn the_official_clients_finish_a_job_and_receive_rising_progress() {
    tokio::join!(
        finishes_a_job_and_receives_progress("TOOLROUTE_PYTHON_MCP1", "test_long.py", "1"),
        finishes_a_job_and_receives_progress("TOOLROUTE_PYTHON_MCP2", "test_long.py", "2"),
        finishes_a_job_and_receives_progress("TOOLROUTE_NODE", "long.test.js", "1"),
        finishes_a_job_and_receives_progress("TOOLROUTE_NODE", "long.test.js", "2"),
    );
}
