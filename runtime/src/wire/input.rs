//! The `Input<T>` extractor.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use axum::body::Bytes;
use axum::extract::FromRequest;
use axum::http::request::Parts;

use super::read::RestArguments;
use super::rejection::InputRejection;
use crate::generated::operation::{Operation, Request};
use crate::generated::typed::Validated;

/// Reads a generated request struct from a REST request: its path, query,
/// headers and body, under the same validation as a tool call.
///
/// It reads the body, so it is the handler's last argument. Multipart and raw
/// bodies are left to axum's extractors.
///
/// ```
/// toolroute::catalog!(pub mod catalog, file = "../../doc/catalog.rs", state = ());
///
/// #[toolroute::handler(get_note)]
/// async fn get_note(toolroute::Input(note): toolroute::Input<catalog::GetNote>) -> String {
///     format!("This is note {}.", note.id)
/// }
/// # fn main() {}
/// ```
#[derive(Clone, Debug)]
pub struct Input<T>(pub T);

impl<T: Request, S: Send + Sync> FromRequest<S> for Input<T> {
    type Rejection = InputRejection;

    fn from_request(
        request: axum::extract::Request,
        _: &S,
    ) -> impl Future<Output = Result<Self, InputRejection>> + Send {
        Decoding {
            reading: read_input(T::operation(), request),
            decoded: PhantomData,
        }
    }
}

pin_project_lite::pin_project! {
    /// An `async fn` would do the same, but rustc takes much longer to compile one for each operation.
    struct Decoding<F, T> {
        #[pin]
        reading: F,
        decoded: PhantomData<T>,
    }
}

impl<F: Future<Output = Result<Validated, InputRejection>>, T: Request> Future for Decoding<F, T> {
    type Output = Result<Input<T>, InputRejection>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Poll::Ready(match ready!(self.project().reading.poll(context)) {
            Ok(arguments) => Ok(Input(T::decode(arguments.cursor()))),
            Err(rejection) => Err(rejection),
        })
    }
}

/// Not generic, so that it is compiled once for all operations.
pub(crate) async fn read_input(
    operation: Operation,
    request: axum::extract::Request,
) -> Result<Validated, InputRejection> {
    let (mut parts, body) = request.into_parts();
    let body = read_body(&parts, body).await?;
    let arguments = RestArguments::read(operation, &mut parts, &body)?.into_valid()?;
    if arguments.has_opaque_body() {
        return Err(InputRejection::misplaced(
            operation,
            "cannot read the multipart or raw body of",
        ));
    }
    Ok(arguments.into_validated())
}

/// Through axum's extractor, which finds `DefaultBodyLimit` in the extensions.
async fn read_body(parts: &Parts, body: axum::body::Body) -> Result<Bytes, InputRejection> {
    if http_body::Body::is_end_stream(&body) {
        return Ok(Bytes::new());
    }
    let mut request = axum::extract::Request::new(body);
    request.extensions_mut().clone_from(&parts.extensions);
    Bytes::from_request(request, &())
        .await
        .map_err(|rejection| InputRejection::unreadable_body(rejection.status()))
}
