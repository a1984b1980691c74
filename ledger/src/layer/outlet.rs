//! Takes an answer from the task that works on a call to the caller, who may have left.

use std::pin::pin;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::response::Response;
use futures_util::future::{Either, select};
use futures_util::{StreamExt, stream};
use tokio::sync::{mpsc, oneshot};
use toolroute::Outcome;

pub(super) enum Outlet {
    Waiting(oneshot::Sender<Response>),
    /// The caller reads a stream, and has this long for each chunk. It ends well only with a `None`.
    Streaming(mpsc::Sender<Option<Bytes>>, Duration),
}

impl Outlet {
    /// Sends `response` on as it comes, all but its end. Says whether the whole of it was taken.
    pub(super) async fn stream(&mut self, response: Response, patience: Duration) -> bool {
        let ((head, body), (sender, receiver)) =
            (response.into_parts(), mpsc::channel::<Option<Bytes>>(1));
        let relayed = stream::try_unfold(receiver, |mut receiver| async move {
            let chunk = receiver.recv().await.ok_or("the stream broke off")?;
            Ok::<_, &str>(chunk.map(|chunk| (chunk, receiver)))
        });
        if let Self::Waiting(caller) =
            std::mem::replace(self, Self::Streaming(sender.clone(), patience))
        {
            let _ = caller.send(Response::from_parts(head, Body::from_stream(relayed)));
        }
        let mut chunks = body.into_data_stream();
        loop {
            let chunk = match select(chunks.next(), pin!(sender.closed())).await {
                Either::Left((None, _)) => return true,
                Either::Left((Some(Ok(chunk)), _)) => chunk,
                Either::Left((Some(Err(_)), _)) | Either::Right(_) => return false,
            };
            if sender.send_timeout(Some(chunk), patience).await.is_err() {
                return false;
            }
        }
    }

    /// A caller who reads a stream learns only whether `answer` is a success.
    pub(super) async fn close(self, answer: Response) {
        match self {
            Self::Waiting(caller) => drop(caller.send(answer)),
            Self::Streaming(sender, patience)
                if answer.extensions().get() == Some(&Outcome::Completed) =>
            {
                drop(sender.send_timeout(None, patience).await);
            }
            Self::Streaming(..) => {}
        }
    }
}
