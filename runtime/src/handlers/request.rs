//! A sample call, mapped to the request that a real call would make.

use std::cell::{OnceCell, RefCell};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri, header};
use axum::response::Response;
use futures_util::FutureExt;
use http_body_util::BodyExt;
use percent_encoding::percent_decode_str;
use toolroute_model::json::Json;
use toolroute_model::plan::Source;
use toolroute_model::validate::Series;
use tower::ServiceExt;

use crate::generated::operation::{Operation, Route};
use crate::generated::typed::OwnValues;
use crate::wire;

/// The value of each id of the made-up caller. It can be read as text or as a number.
pub(super) const SAMPLE_ID: &str = "1";

/// One route of one operation, as it is mounted.
pub(super) struct Mounted {
    pub operation: Operation,
    pub route: Route,
    /// The name of each path parameter, as the handler sees it.
    pub parameters: Vec<String>,
    /// Whether the names are the real router's. In a test without one, they are the catalog's.
    pub has_router: bool,
    /// A router with only this route. Nothing else can give a request what `Path` reads.
    router: OnceCell<Router>,
    pub series: RefCell<Series<'static>>,
}

impl Mounted {
    pub fn new(operation: Operation, route: Route, mounted_path: Option<String>) -> Self {
        let parameters = match &mounted_path {
            Some(path) => (path.split('/'))
                .filter_map(|segment| segment.split_once('{'))
                .map(|(_, name)| name.trim_matches(['*', '}']).to_owned())
                .collect(),
            None => catalog_parameters(route),
        };
        Self {
            operation,
            route,
            parameters,
            has_router: mounted_path.is_some(),
            router: OnceCell::new(),
            series: RefCell::new(Series::new(operation.0.types())),
        }
    }

    /// `None` if a real call with these arguments would be refused before it is sent.
    pub fn request(&self, arguments: &str) -> Option<SampleRequest<'_>> {
        let entry = self.operation.0;
        let input = &entry.definition().input;
        let arguments = (self.series.borrow_mut())
            .validate(input, Json::assume(arguments))
            .ok()?;
        let mut headers = HeaderMap::new();
        let json = Json::assume(&arguments);
        OwnValues::of_arguments(entry, json).ok()?;
        let (uri, body) = wire::write::write(
            entry,
            self.route.0,
            json,
            &|_| Some(SAMPLE_ID),
            &mut headers,
            usize::MAX,
        )
        .ok()?;
        Some(SampleRequest {
            mounted: self,
            arguments: arguments.into_owned(),
            uri,
            headers,
            body: body.collect().now_or_never()?.ok()?.to_bytes(),
        })
    }

    fn router(&self) -> &Router {
        self.router.get_or_init(|| {
            let mut names = self.parameters.iter().cloned();
            let path = (self.route.0.route).mounted_path(|_| names.next().unwrap_or_default());
            let return_head = async |request: Request| {
                let mut response = Response::new(Body::empty());
                response.extensions_mut().insert(request.into_parts().0);
                response
            };
            Router::new().route(&path, axum::routing::any(return_head))
        })
    }
}

/// The path parameters' names, as `catalog::router()` mounts them.
pub(super) fn catalog_parameters(route: Route) -> Vec<String> {
    let name = |source: &Source| match source {
        Source::Key(id) => Some(id.clone()),
        Source::Value(index) => {
            let (name, schema) = route.0.0.definition().value(*index)?;
            Some(schema.wire_name(name).to_owned())
        }
    };
    let sources = route.0.plan.sources.iter().flatten();
    sources.filter_map(name).collect()
}

/// The route's path, as `catalog::router()` mounts it.
pub(crate) fn catalog_path(route: Route) -> String {
    let mut names = catalog_parameters(route).into_iter();
    (route.0.route).mounted_path(|_| names.next().unwrap_or_default())
}

pub(crate) struct SampleRequest<'a> {
    mounted: &'a Mounted,
    /// The valid arguments, with their defaults filled.
    pub(super) arguments: String,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
}

impl SampleRequest<'_> {
    pub(super) fn uri(&self) -> &Uri {
        &self.uri
    }

    pub(super) fn body(&self) -> &[u8] {
        &self.body
    }

    pub(super) fn has_body(&self) -> bool {
        self.headers.contains_key(header::CONTENT_TYPE)
    }

    /// Each path parameter's name and decoded value.
    pub(super) fn path_parameters(&self) -> impl Iterator<Item = (String, String)> {
        let segments = self.mounted.route.0.route.segments.iter();
        let values = (segments.zip(self.uri.path().split('/').skip(1)))
            .filter(|(segment, _)| segment.parameter.is_some())
            .map(|(segment, text)| text.strip_prefix(&segment.prefix).unwrap_or(text))
            .map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
        self.mounted.parameters.iter().cloned().zip(values)
    }

    /// The request as an extractor receives it, after routing.
    pub(super) fn routed(&self) -> Request {
        let mut request = Request::new(Body::empty());
        *request.method_mut() = self.mounted.route.method();
        *request.uri_mut() = self.uri.clone();
        *request.headers_mut() = self.headers.clone();
        let response = self
            .mounted
            .router()
            .clone()
            .oneshot(request)
            .now_or_never();
        let head = response.and_then(|response| response.ok()?.extensions_mut().remove::<Parts>());
        head.map(|head| Request::from_parts(head, self.body.clone().into()))
            .unwrap_or_default()
    }
}
