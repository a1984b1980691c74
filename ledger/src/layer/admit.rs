//! Decides what becomes of a call, and makes that durable before anything runs.

use axum::response::Response;

use super::ending::free_key;
use super::intent::Intent;
use super::settings::LedgerLayer;
use crate::Error;
use crate::settle::reconcile::reconcile;
use crate::store::batch::Batched;
use crate::store::draft::Draft;

use super::case::{Case, Ruling, Started, begin_attempt};
use super::rule;

/// Starts the call, or gives the answer that it gets instead.
pub(super) async fn admit(
    layer: &LedgerLayer,
    intent: &Intent,
) -> Result<Result<Started, Response>, Error> {
    let shared = &layer.shared;
    // Most calls are the first with their key and their effect, and can share a commit with others.
    if !intent.needs_grant && intent.agent().is_none() {
        let mut operation = intent.new_operation(None)?;
        begin_attempt(
            layer,
            &mut operation,
            (&intent.key, &intent.request_digest),
            intent.entry(None),
        );
        let id = operation.id.clone();
        match shared.batches.start(operation, intent.effect.clone()).await {
            Batched::Committed(operation) => {
                return Ok(Ok(Started {
                    operation: *operation,
                    grant: None,
                    was_in_doubt: false,
                }));
            }
            Batched::Declined => {}
            Batched::TimedOut(error) => return Err(error),
            Batched::InDoubt(error) => {
                free_key(shared, intent.key_digest.clone(), id, (1, None));
                return Err(error);
            }
        }
    }
    let name = intent
        .binding
        .as_ref()
        .map_or(&intent.key_digest, |binding| &binding.digest);
    let mut last_inquiry = None;
    loop {
        let asked = last_inquiry.as_ref();
        let decide = |transaction| async move {
            let mut case = Case {
                layer,
                intent,
                transaction,
                asked,
                twins: Vec::new(),
                link: None,
                is_owed: false,
                earlier_id: None,
            };
            Ok((rule::decide(&mut case).await?, case.transaction))
        };
        let (ruling, transaction) = shared
            .database
            .in_turn(name, Some(intent.caller.tenant()), decide)
            .await?;
        match ruling {
            Ruling::AnswerWithoutRecord(refusal) => return Ok(Err(refusal.response())),
            Ruling::Answer(response) => return transaction.commit().await.map(|()| Err(response)),
            Ruling::Run(started) => {
                let committed = transaction.commit().await;
                if let (
                    Err(_),
                    Draft {
                        key_digest,
                        id,
                        holder,
                        lease,
                        ..
                    },
                ) = (&committed, &started.operation)
                {
                    free_key(
                        shared,
                        key_digest.clone(),
                        id.clone(),
                        (*holder, Some(*lease)),
                    );
                }
                return committed.map(|()| Ok(*started));
            }
            Ruling::Ask(inquiry) => {
                transaction.commit().await?;
                reconcile(shared, &inquiry, None).await?;
                last_inquiry = Some(inquiry);
            }
        }
    }
}
