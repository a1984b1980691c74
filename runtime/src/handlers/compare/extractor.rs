//! A handler's typed extractor, on one route.

use std::panic::{AssertUnwindSafe, catch_unwind};

use toolroute_model::json::Json;
use toolroute_model::route::Method;
use toolroute_model::schema::Place;

use crate::handlers::decode::{Node, Wanted};
use crate::handlers::record::parameter::{Parameter, Reads, Source, Typed};
use crate::handlers::request::{Mounted, SampleRequest};

#[derive(Clone, Copy)]
pub(super) struct Extractor {
    pub parameter: Parameter,
    pub typed: Typed,
    pub place: Place,
}

pub(super) enum Rejection {
    Refused(String),
    Panicked,
}

impl Extractor {
    pub fn new(parameter: Parameter, mounted: &Mounted) -> Option<Self> {
        let Reads::Typed(typed) = parameter.reads else {
            return None;
        };
        let place = match typed.source {
            Source::Path => Place::Path,
            Source::Query => Place::Query,
            Source::Form if mounted.route.0.route.method == Method::Get => Place::Query,
            Source::Form | Source::Json => Place::Body,
        };
        Some(Self {
            parameter,
            typed,
            place,
        })
    }

    /// Runs the real extractor.
    pub fn run(&self, request: &SampleRequest<'_>) -> Result<(), Rejection> {
        match catch_unwind(AssertUnwindSafe(|| (self.typed.extract)(request))) {
            Ok(result) => result.map_err(Rejection::Refused),
            Err(_) => Err(Rejection::Panicked),
        }
    }

    /// The part of `request` that this extractor reads.
    pub fn tree(&self, request: &SampleRequest<'_>) -> Node {
        let query = request.uri().query().unwrap_or_default().as_bytes();
        match (self.place, self.typed.source) {
            (Place::Path, _) => Node::from_path(request.path_parameters()),
            (Place::Query, _) => Node::from_pairs(query, self.typed.reads_lists),
            (_, Source::Form) => Node::from_pairs(request.body(), self.typed.reads_lists),
            _ => Node::from_json(Json::parse_bytes(request.body()).unwrap_or(Json::NULL)),
        }
    }

    /// The schema of all that this extractor reads.
    pub fn describe(&self) -> Wanted {
        self.typed
            .decoder
            .describe(&mut Node::from_json(Json::NULL), &[])
    }
}
