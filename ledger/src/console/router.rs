//! Sets up a console, and takes each request through sign-in and the check of forms to its page.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::any;
use futures_util::{FutureExt, TryFutureExt};
use toolroute::Operation;

use super::address::{Address, Base, Form, Page, UNSENT, with_query};
use super::host::{Person, Settings, Subject};
use super::layout::{bare_problem_page, problem_page, style_sheet};
use super::visit::{Problem, Visit, is_genuine, issue};
use super::{action, home, lists, operation};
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
            tools: operations.to_vec(),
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
    /// The query parameter `next` has the path that it wanted. After a form, that is the form's page
    /// with `?unsent=1`, which says that nothing was recorded. Anyone can link to your sign-in with any
    /// `next`, so follow only one that starts with the console's path.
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
    /// The function may return a `Vec`, an array or an `Option`, and has five seconds. It is asked for
    /// each card and each row of a page at once. The names that an approver saw are kept with the
    /// decision, until retention deletes the action's arguments.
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

const MAX_FORM_BYTES: usize = 64 * 1024;

pub(super) async fn serve(State(settings): State<Arc<Settings>>, request: Request) -> Response {
    let (request, body) = request.into_parts();
    let (base, address) = (Base::of(&request), Address::parse(request.uri.path()));
    let is_read = matches!(request.method, Method::GET | Method::HEAD);
    let (page, form) = match address {
        None => return bare_problem_page(&settings, &base, &Problem::not_found()),
        Some(Address::Style) if is_read => return style_sheet(),
        Some(Address::Page(page)) if is_read => (page, None),
        Some(Address::Form(form)) if request.method == Method::POST => (form.page(), Some(form)),
        Some(Address::Form(_)) => return wrong_method(&settings, &base, "POST"),
        Some(_) => return wrong_method(&settings, &base, "GET, HEAD"),
    };
    let person = match (settings.identify)(request.clone()).await {
        Ok(person) => person,
        Err(refusal) => {
            let next = match request.uri.query() {
                _ if form.is_some() => base.page_with(page, &[(UNSENT, "1")]),
                Some(query) => format!("{}?{query}", base.page(page)),
                None => base.page(page),
            };
            return turn_away(&settings, &base, refusal, &next);
        }
    };
    let token = issue(&settings, &person);
    let mut visit = Visit {
        settings,
        person,
        base,
        token,
        fields: fields(request.uri.query().unwrap_or_default().as_bytes()),
    };
    let answer = match form {
        None => show(&visit, page).await,
        Some(form) => submit(&mut visit, form, &request, body).await,
    };
    answer.unwrap_or_else(|problem| problem_page(&visit, &problem))
}

fn fields(encoded: &[u8]) -> Vec<(String, String)> {
    form_urlencoded::parse(encoded).into_owned().collect()
}

fn wrong_method(settings: &Settings, base: &Base, allowed: &'static str) -> Response {
    let message = "This address cannot be used in that way. Nothing changed.";
    let problem = Problem::new(StatusCode::METHOD_NOT_ALLOWED, message);
    let page = bare_problem_page(settings, base, &problem);
    ([(header::ALLOW, allowed)], page).into_response()
}

/// Answers for a refusal by `identify`. `next` is the page to come back to.
fn turn_away(settings: &Settings, base: &Base, refusal: Response, next: &str) -> Response {
    let status = refusal.status();
    let message = match (status, &settings.sign_in) {
        (StatusCode::UNAUTHORIZED, Some(address)) => {
            return Redirect::to(&with_query(address, &[("next", next)])).into_response();
        }
        _ if status.as_u16() < 400 || !refusal.body().is_end_stream() => return refusal,
        (StatusCode::UNAUTHORIZED, None) => {
            "Nothing changed. Sign in, and then open this page again."
        }
        _ if status.is_client_error() => "You have no access to the console. Nothing changed.",
        _ => "The server could not check who you are, so nothing changed. Try again in a moment.",
    };
    // The refusal's headers stay, since one may be the challenge that makes a browser ask for a password.
    let mut headers = refusal.into_parts().0.headers;
    headers.remove(header::CONTENT_TYPE);
    headers.remove(header::CONTENT_LENGTH);
    let page = bare_problem_page(settings, base, &Problem::new(status, message));
    (headers, page).into_response()
}

async fn show(visit: &Visit, page: Page<'_>) -> Result<Response, Problem> {
    match page {
        Page::Home => home::show(visit).await,
        Page::Search => lists::search(visit).await,
        Page::Actions => lists::actions(visit).await,
        Page::Action(id) => action::show(visit, id, None).await,
        Page::Operations => lists::operations(visit).await,
        Page::Export => lists::export(visit),
        Page::Operation(id) => operation::show(visit, id, None).await,
    }
}

async fn submit(
    visit: &mut Visit,
    form: Form<'_>,
    request: &Parts,
    body: Body,
) -> Result<Response, Problem> {
    let body = to_bytes(body, MAX_FORM_BYTES).await.map_err(|_| {
        let message = "This form is too long. Nothing changed.";
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    })?;
    visit.fields = fields(&body);
    let sent = visit.field("csrf").unwrap_or_default();
    if !is_genuine(&visit.settings, &visit.person, &request.headers, sent) {
        let message =
            "This form did not come from the console, or is out of date. Nothing changed.";
        return Err(Problem::new(StatusCode::FORBIDDEN, message));
    }
    match form {
        Form::Grant(id) => action::decide(visit, id, true).await,
        Form::Refuse(id) => action::decide(visit, id, false).await,
        Form::Reconcile(id) => operation::reconcile(visit, id).await,
        Form::Decide(id) => operation::decide(visit, id).await,
        Form::AllowRepeat(id) => operation::allow_repeat(visit, id).await,
        Form::WithdrawRepeat(id) => operation::withdraw_repeat(visit, id).await,
    }
}
