//! Tells which extractor a parameter's type is. rustc decides, so a type alias changes nothing.

use std::any::type_name;
use std::fmt::Display;
use std::marker::PhantomData;

use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, FromRequest, FromRequestParts, MatchedPath, Path, Query, State};
use axum::http::{HeaderMap, Method, Version};
use axum::{Extension, Form, Json};
use futures_util::FutureExt;
use serde::de::DeserializeOwned;

use super::parameter::{IfAbsent, Parameter, Reads, Source, Typed};
use crate::generated::operation::Request;
use crate::handlers::decode::Decoder;
use crate::handlers::request::SampleRequest;
use crate::wire::input::Input;

/// Tells the handler check how an extractor of your own reads a request.
///
/// One line covers every handler that takes the extractor. The check then judges the extractor
/// that you name, and never runs yours.
///
/// ```
/// use axum::Json;
/// use toolroute::handlers::ReadsLike;
///
/// struct ValidatedJson<T>(T);
/// impl<T> ReadsLike for ValidatedJson<T> { type Extractor = Json<T>; }
///
/// // This one reads only the credential, so it cannot explain an argument that nothing else reads.
/// struct CurrentUser;
/// impl ReadsLike for CurrentUser { type Extractor = (); }
/// ```
///
/// For an extractor from another crate, name the types on the handler instead:
/// `#[handler(create_issue(Path<u64>, Json<NewIssue>))]`.
pub trait ReadsLike {
    /// The extractor that reads the same arguments in the same way, or `()` if it reads none.
    type Extractor;
}

/// An extractor that the check knows.
pub trait Known {
    const READS: Reads;
}

/// Answers questions about the type `T`. An inherent constant applies where its bound holds,
/// and rustc falls back to the constant of [`Fallback`] where it does not.
pub struct Inspect<T, S = ()>(PhantomData<(T, S)>);

impl<T: Known, S> Inspect<T, S> {
    pub const PARAMETER: Parameter = Parameter {
        type_name: type_name::<T>,
        reads: T::READS,
    };
}

impl<T: FromRequestParts<S>, S> Inspect<T, S> {
    pub const LEAVES_BODY: bool = true;
}

pub trait Fallback {
    const PARAMETER: Parameter;
    const LEAVES_BODY: bool = false;
}

impl<T, S> Fallback for Inspect<T, S> {
    const PARAMETER: Parameter = Parameter {
        type_name: type_name::<T>,
        reads: Reads::Unknown {
            may_read_body: false,
        },
    };
}

const fn typed<T: DeserializeOwned>(
    source: Source,
    reads_lists: bool,
    extract: fn(&SampleRequest) -> Result<(), String>,
) -> Reads {
    Reads::Typed(Typed {
        source,
        reads_lists,
        if_absent: IfAbsent::Refused,
        extract,
        decoder: Decoder::of::<T>(),
    })
}

fn outcome<T>(extracted: Result<T, impl Display>) -> Result<(), String> {
    extracted.map(drop).map_err(|error| error.to_string())
}

/// The whole request is in memory, so no extractor here has anything to wait for.
fn extract<E: FromRequest<(), M, Rejection: Display>, M>(
    request: &SampleRequest,
) -> Result<(), String> {
    let extracted = E::from_request(request.routed(), &()).now_or_never();
    extracted.map_or(Ok(()), outcome)
}

impl<T: ReadsLike<Extractor: Known>> Known for T {
    const READS: Reads = T::Extractor::READS;
}

macro_rules! known {
    ($([$($generics:tt)*] $extractor:ty => $reads:expr;)*) => {$(
        impl<$($generics)*> Known for $extractor {
            const READS: Reads = $reads;
        }
    )*};
}

known! {
    [T: DeserializeOwned] Json<T> => typed::<T>(Source::Json, false, |request| outcome(Self::from_bytes(request.body())));
    [T: DeserializeOwned] Query<T> => typed::<T>(Source::Query, false, |request| outcome(Self::try_from_uri(request.uri())));
    [T: DeserializeOwned] Form<T> => typed::<T>(Source::Form, false, extract::<Self, _>);
    [T: DeserializeOwned + Send] Path<T> => typed::<T>(Source::Path, false, extract::<Self, _>);
    [T: Request] Input<T> => Reads::Input(T::operation, T::__INPUT_OF);
    [E: Known] Option<E> => E::READS.if_absent(IfAbsent::Accepted);
    [E: Known, R] Result<E, R> => E::READS.if_absent(IfAbsent::Error);

    [] HeaderMap => Reads::Headers;
    [] Body => Reads::RawBody;
    [] Bytes => Reads::RawBody;
    [] String => Reads::RawBody;

    [] () => Reads::Nothing;
    [T] State<T> => Reads::Nothing;
    [T] Extension<T> => Reads::Nothing;
    [T] ConnectInfo<T> => Reads::Nothing;
    [] MatchedPath => Reads::Nothing;
    [] Method => Reads::Nothing;
    [] Version => Reads::Nothing;
}

#[cfg(feature = "axum-extra")]
known! {
    [T: DeserializeOwned] axum_extra::extract::Query<T> => typed::<T>(Source::Query, true, extract::<Self, _>);
    [T: DeserializeOwned] axum_extra::extract::Form<T> => typed::<T>(Source::Form, true, extract::<Self, _>);
    [T: DeserializeOwned] axum_extra::extract::OptionalQuery<T> => <axum_extra::extract::Query<T>>::READS.if_absent(IfAbsent::Accepted);
    [E: Known, R] axum_extra::extract::WithRejection<E, R> => E::READS;
}
