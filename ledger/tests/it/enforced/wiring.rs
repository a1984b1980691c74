//! A server starts only if the ledger's layer lies on each route that needs it.

use axum::handler::Handler;
use axum::middleware::map_request;
use axum::routing::{MethodFilter, MethodRouter, any, get, on};
use toolroute::SetupError;

use super::*;

// The same operations and routes, as a catalog of its own.
toolroute::catalog!(mod other, file = "catalog.rs");

const PAYMENTS: &str = "/payments";

struct Wiring {
    counter: Counter,
    ledger: Ledger,
}

impl Wiring {
    async fn new() -> Self {
        Self {
            counter: Counter::default(),
            ledger: Ledger::connect("sqlite::memory:").await.unwrap(),
        }
    }

    fn layer(&self) -> LedgerLayer {
        self.ledger.layer(catalog::OPERATIONS, identify, authorize)
    }

    /// Each route of the catalog that `mount` gives a method router for.
    fn routes(
        &self,
        mount: impl Fn(&str, MethodFilter) -> Option<MethodRouter<Counter>>,
    ) -> Router {
        let routes = catalog::OPERATIONS
            .iter()
            .flat_map(|operation| operation.routes());
        let routes = routes.map(|route| (route.path().replace("key.", ""), route.method()));
        let mut router = Router::new();
        for (path, method) in std::collections::HashMap::<_, _>::from_iter(routes) {
            if let Some(methods) = mount(&path, method.try_into().unwrap()) {
                router = router.route(&path, methods);
            }
        }
        router.with_state(self.counter.clone())
    }

    fn all(&self) -> Router {
        self.routes(|_, method| Some(on(method, work)))
    }

    fn payments(&self) -> Router {
        self.routes(|path, method| (path == PAYMENTS).then(|| on(method, work)))
    }

    fn the_rest(&self) -> Router {
        self.routes(|path, method| (path != PAYMENTS).then(|| on(method, work)))
    }

    async fn start(&self, api: Router) -> Result<Tools, SetupError> {
        catalog::tools(api, self.counter.clone()).await
    }

    /// What a payment that nobody has approved is answered.
    async fn pay(&self, tools: Tools) -> String {
        let bank = Bank {
            app: Router::new().route_service("/mcp", Mcp::new(tools.clone())),
            actions: self.ledger.actions("acme"),
            counter: self.counter.clone(),
            ledger: self.ledger.clone(),
            tools,
        };
        let arguments = json!({ "to": "cy", "amount": 999_999, "operation_key": "k" });
        let params = json!({ "name": "pay", "arguments": arguments });
        let result = bank.mcp("2025-11-25", params).await;
        assert_eq!(bank.runs(), 0, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

#[tokio::test]
async fn no_wrong_wiring_starts() {
    let wiring = Wiring::new().await;
    let layer = || wiring.layer();
    let foreign = (wiring.ledger).layer(other::OPERATIONS, identify, authorize);
    let partial = (wiring.ledger).layer(&catalog::OPERATIONS[1..], identify, authorize);
    let layered_get = Router::new().route(PAYMENTS, get(())).layer(layer());
    let rest = || wiring.the_rest().layer(layer());

    for (name, api) in [
        ("no ledger", wiring.all()),
        (
            "a layer before the routes",
            Router::new().layer(layer()).merge(wiring.all()),
        ),
        ("a layer before one merge", rest().merge(wiring.payments())),
        ("another catalog's layer", wiring.all().layer(foreign)),
        ("a layer without the operation", wiring.all().layer(partial)),
        (
            "a layer on another method",
            rest().merge(layered_get.clone()).merge(wiring.payments()),
        ),
        (
            "the same, merged the other way",
            wiring.payments().merge(layered_get).merge(rest()),
        ),
    ] {
        let error = wiring.start(api).await.expect_err(name).to_string();

        for expected in [
            "`POST /payments`, for `approval` and `idempotency: key` of `pay`",
            "routes.layer(ledger.layer(catalog::OPERATIONS, identify, authorize))",
            "`approval: client`",
            "`idempotency: own_key`",
            ".vouch_for_ledger()",
        ] {
            assert!(error.contains(expected), "{name}: {error}");
        }
        assert!(!error.contains("`dust`"), "{name}: {error}");
    }
    assert_eq!(wiring.counter.runs.load(SeqCst), 0);
}

#[tokio::test]
async fn each_right_wiring_starts_and_runs_nothing_without_a_grant() {
    let wiring = Wiring::new().await;
    let layer = || wiring.layer();
    let foreign = || (wiring.ledger).layer(&other::OPERATIONS[1..], identify, authorize);
    let middleware = || map_request(async |request: Request| request);
    let with_page = layer().enforce_approval(|action| action.id().to_owned());
    let branch = Router::new().route("/{branch}/steps", on(MethodFilter::POST, work));
    let branch = branch.route(
        "/{branch}/orders/{order}/void",
        on(MethodFilter::POST, work),
    );
    let branch = branch.layer(layer()).with_state(wiring.counter.clone());
    let beside =
        wiring.routes(|path, method| (!path.starts_with("/branches")).then(|| on(method, work)));

    for (name, api) in [
        ("layer", wiring.all().layer(layer())),
        (
            "the router's route_layer",
            wiring.all().route_layer(layer()),
        ),
        (
            "each method's route_layer",
            wiring.routes(|_, method| Some(on(method, work).route_layer(layer()))),
        ),
        (
            "middleware around it",
            wiring
                .all()
                .layer(middleware())
                .layer(layer())
                .layer(middleware()),
        ),
        (
            "merge",
            wiring
                .payments()
                .layer(layer())
                .merge(wiring.the_rest().layer(layer())),
        ),
        ("nest", beside.layer(layer()).nest("/branches", branch)),
        (
            "one layer inside another",
            wiring.all().layer(with_page).layer(layer()),
        ),
        (
            "inside another catalog's layer",
            wiring.all().layer(layer()).layer(foreign()),
        ),
    ] {
        let tools = wiring.start(api).await.expect(name);

        let answer: Value = wiring.pay(tools).await.parse().unwrap();

        assert_eq!(answer["code"], "approval_required", "{name}");
        assert!(
            answer["action_id"].is_string() && answer["approval_url"].is_null(),
            "{name}: {answer}"
        );
    }
}

#[tokio::test]
async fn a_layer_that_start_up_cannot_see_takes_the_users_word() {
    let wiring = Wiring::new().await;
    let api = wiring.routes(|_, method| Some(on(method, work.layer(wiring.layer()))));
    assert!(wiring.start(api.clone()).await.is_err());

    let tools = catalog::tools(api, wiring.counter.clone()).vouch_for_ledger();

    assert!(
        wiring
            .pay(tools.await.unwrap())
            .await
            .contains("approval_required")
    );
}

#[tokio::test]
async fn a_guarded_route_may_not_take_every_method() {
    let wiring = Wiring::new().await;
    let payments = wiring.routes(|path, _| (path == PAYMENTS).then(|| any(work)));
    let api = payments.merge(wiring.the_rest()).layer(wiring.layer());

    let error = wiring.start(api).await.unwrap_err().to_string();

    assert!(
        error.contains("`POST /payments` takes every method"),
        "{error}"
    );
    assert!(
        error.contains("mount its handler with `post(…)`"),
        "{error}"
    );
}
