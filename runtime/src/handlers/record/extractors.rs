//! The extractors that the check knows, and how each reads a request.

use std::fmt::Display;

use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, FromRequest, MatchedPath, Path, Query, State};
use axum::http::{HeaderMap, Method, Version};
use axum::{Extension, Form, Json};
use futures_util::FutureExt;
use serde::de::DeserializeOwned;

use super::parameter::{IfAbsent, Reads, Source, Typed};
use super::type_name::TypeName;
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
///
/// struct ApiVersion;
/// impl ReadsLike for ApiVersion { type Extractor = (); const HEADERS: &[&str] = &["Accept-Version"]; }
/// ```
///
/// For an extractor from another crate, name the types on the handler instead:
/// `#[handler(create_issue(Path<u64>, Json<NewIssue>))]`.
pub trait ReadsLike {
    /// The extractor that reads the same arguments in the same way, or `()` if it reads none.
    type Extractor;

    /// The headers that it reads besides, in any case.
    const HEADERS: &[&str] = &[];
}

/// An extractor that the check knows.
pub trait Known {
    /// What it deserializes, or `()`.
    type Value;

    const READS: Reads;
    const HEADERS: &[&str] = &[];
}

const fn typed<T: DeserializeOwned>(
    source: Source,
    reads_lists: bool,
    extract: fn(&SampleRequest) -> Result<(), String>,
) -> Reads {
    Reads::Typed(Typed {
        source,
        value: TypeName::of::<T>(),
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

macro_rules! known {
    ($([$($generics:tt)*] $extractor:ty $(as $value:ty)? => $reads:expr $(, $headers:expr)?;)*) => {$(
        impl<$($generics)*> Known for $extractor {
            type Value = known!(@value $($value)?);

            const READS: Reads = $reads;
            $(const HEADERS: &[&str] = $headers;)?
        }
    )*};
    (@value) => { () };
    (@value $value:ty) => { $value };
}

known! {
    [T: DeserializeOwned] Json<T> as T => typed::<T>(Source::Json, false, |request| outcome(Self::from_bytes(request.body())));
    [T: DeserializeOwned] Query<T> as T => typed::<T>(Source::Query, false, |request| outcome(Self::try_from_uri(request.uri())));
    [T: DeserializeOwned] Form<T> as T => typed::<T>(Source::Form, false, extract::<Self, _>);
    [T: DeserializeOwned + Send] Path<T> as T => typed::<T>(Source::Path, false, extract::<Self, _>);
    [T: Request] Input<T> => Reads::Input(T::__INPUT_OF);
    [E: Known] Option<E> as E::Value => E::READS.if_absent(IfAbsent::Accepted), E::HEADERS;
    [E: Known, R] Result<E, R> as E::Value => E::READS.if_absent(IfAbsent::Error), E::HEADERS;
    [T: ReadsLike<Extractor: Known>] T as <T::Extractor as Known>::Value => T::Extractor::READS, match <T as ReadsLike>::HEADERS {
        [] => T::Extractor::HEADERS,
        own => own,
    };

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
    [T: DeserializeOwned] axum_extra::extract::Query<T> as T => typed::<T>(Source::Query, true, extract::<Self, _>);
    [T: DeserializeOwned] axum_extra::extract::Form<T> as T => typed::<T>(Source::Form, true, extract::<Self, _>);
    [T: DeserializeOwned] axum_extra::extract::OptionalQuery<T> as T => <axum_extra::extract::Query<T>>::READS.if_absent(IfAbsent::Accepted);
    [E: Known, R] axum_extra::extract::WithRejection<E, R> as E::Value => E::READS, E::HEADERS;
    [H: axum_extra::headers::Header] axum_extra::TypedHeader<H> => Reads::Header(|| H::name().as_str());
}
