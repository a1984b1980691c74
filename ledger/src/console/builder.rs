//! Sets up a console, and turns it into a router.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::any;
use futures_util::{FutureExt, TryFutureExt};
use toolroute::Operation;

use super::person::Person;
use super::serve::serve;
use super::settings::Settings;
use super::subject::Subject;
use crate::Ledger;

/// The pages on which people grant actions, settle uncertain operations and read the audit.
///
/// Nest its [router](Self::router) under any path. An action's page is `{path}/actions/{id}`, which
/// is the address to give [`LedgerLayer::enforce_approval`](crate::LedgerLayer::enforce_approval).
///
/// ```
/// use axum::Router;
/// use axum::http::{StatusCode, request::Parts};
/// use toolroute_ledger::console::{Console, Person};
/// # mod catalog { pub const OPERATIONS: &[toolroute::Operation] = &[]; }
/// # #[derive(Clone)] struct Session { account: String, name: String }
///
/// // `Session` is what your own sign-in puts on a request.
/// async fn identify(request: Parts) -> Result<Person, StatusCode> {
///     let session: &Session = request.extensions.get().ok_or(StatusCode::UNAUTHORIZED)?;
///     Ok(Person::new(&session.account, &session.name))
/// }
///
/// fn with_console(app: Router, ledger: toolroute_ledger::Ledger) -> Router {
///     let console = Console::new(ledger, catalog::OPERATIONS, identify).sign_in_at("/sign-in");
///     app.nest_service("/console", console.router())
/// }
/// ```
#[must_use]
pub struct Console(pub(super) Settings);

impl Console {
    /// A console for `ledger`. `operations` is `catalog::OPERATIONS`.
    ///
    /// `identify` is called for each request, and names the person who is signed in. Its refusal is
    /// the answer, unless that is a 401 and you have set [`sign_in_at`](Self::sign_in_at).
    pub fn new<Identifying, Refusal>(
        ledger: Ledger,
        operations: &[Operation],
        identify: impl Fn(Parts) -> Identifying + Send + Sync + 'static,
    ) -> Self
    where
        Identifying: Future<Output = Result<Person, Refusal>> + Send + 'static,
        Refusal: IntoResponse + 'static,
    {
        Self(Settings {
            ledger,
            operations: operations.to_vec(),
            identify: Box::new(move |parts| {
                identify(parts).map_err(Refusal::into_response).boxed()
            }),
            name: None,
            may_settle: None,
            title: "Console".to_owned(),
            sign_in: None,
            sign_out: None,
            grants_last_for: Duration::from_secs(15 * 60),
        })
    }

    /// The name at the top of each page. The default is "Console".
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.0.title = title.into();
        self
    }

    /// Where to send a browser that `identify` refuses with a 401.
    ///
    /// The query parameter `next` has the path that it wanted. Anyone can link to your sign-in with
    /// any `next`, so follow only one that starts with the console's path.
    pub fn sign_in_at(mut self, address: impl Into<String>) -> Self {
        self.0.sign_in = Some(address.into());
        self
    }

    /// Adds a button "Sign out", which posts to this address. To check its form's `csrf` field, use
    /// [`Person::with_csrf_token`].
    pub fn sign_out_at(mut self, address: impl Into<String>) -> Self {
        self.0.sign_out = Some(address.into());
        self
    }

    /// Says what a call's ids stand for, in pairs of a label and a name: `("Customer", "Dana Reyes")`.
    ///
    /// The function may return a `Vec`, an array or an `Option`, and has five seconds. The names that
    /// an approver saw are kept with the decision, until retention deletes the action's arguments.
    pub fn name_with<Naming, Label, Name>(
        mut self,
        name: impl Fn(Subject) -> Naming + Send + Sync + 'static,
    ) -> Self
    where
        Naming: Future<Output: IntoIterator<Item = (Label, Name)>> + Send + 'static,
        Label: Into<String>,
        Name: Into<String>,
    {
        self.0.name = Some(Box::new(move |subject| {
            let naming = name(subject);
            Box::pin(async {
                let names = naming.await.into_iter();
                (names.map(|(label, name)| (label.into(), name.into()))).collect()
            })
        }));
        self
    }

    /// Says who may reconcile or decide their tenant's uncertain operations. By default nobody may.
    /// Only they may then allow a repeat, which any approver may by default.
    ///
    /// A wrong decision that an operation did not happen lets it happen twice.
    pub fn may_settle<Checking>(
        mut self,
        is_allowed: impl Fn(Person) -> Checking + Send + Sync + 'static,
    ) -> Self
    where
        Checking: Future<Output = bool> + Send + 'static,
    {
        self.0.may_settle = Some(Box::new(move |person| is_allowed(person).boxed()));
        self
    }

    /// How long a grant, or the allowance of a repeat, lasts: 15 minutes by default, and at most 30 days.
    pub fn grants_last_for(mut self, time: Duration) -> Self {
        self.0.grants_last_for = time.min(crate::approvals::MAX_GRANT_TIME);
        self
    }

    /// The pages, for [`Router::nest_service`] or [`Router::nest`]. They answer every address below the path that has no route of yours.
    pub fn router<S: Clone + Send + Sync + 'static>(self) -> Router<S> {
        Router::new()
            .route("/", any(serve))
            .route("/{*page}", any(serve))
            .with_state(Arc::new(self.0))
    }
}

impl fmt::Debug for Console {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Console").finish_non_exhaustive()
    }
}
