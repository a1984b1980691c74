//! Settles an uncertain operation, on evidence or by an operator's decision.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;

use crate::audit::Conclusion;
use crate::digest::is_identifier;
use crate::finding::{Finding, Found, Inquiry};
use crate::store::{Kind, Locked};
use crate::{Error, ErrorKind, Ledger, State};

/// How long the API's function has to answer.
pub(crate) const ASKING_TIME: Duration = Duration::from_secs(30);

impl Ledger {
    /// Asks the API's function about an uncertain operation, records the finding, and gives the new state.
    ///
    /// `operator` is the id of whoever asks, whom the API has authorized. An
    /// operation in any other state is an [`ErrorKind::Conflict`].
    pub async fn reconcile(
        &self,
        tenant: &str,
        operation_id: &str,
        operator: &str,
    ) -> Result<State, Error> {
        let found = self
            .ask(self.inquiry(tenant, operation_id, operator).await?)
            .await;
        let mut operation = Locked::by_id(self.database(), operation_id).await?;
        found
            .record(&mut operation, Kind::Reconciliation, Some(operator))
            .await?;
        self.conclude(operation).await
    }

    /// Records an operator's decision on an uncertain operation, and gives the new state.
    ///
    /// It runs nothing. `operator` is the id of whoever decided, whom the API
    /// has authorized. An operation in any other state is an [`ErrorKind::Conflict`], and so is
    /// a decision that a [local effect](crate::Attempt::commit)'s own record contradicts.
    pub async fn decide(
        &self,
        tenant: &str,
        operation_id: &str,
        operator: &str,
        finding: Finding,
    ) -> Result<State, Error> {
        let inquiry = self.inquiry(tenant, operation_id, operator).await?;
        self.decide_on(inquiry, operator, finding).await
    }

    /// It is a conflict unless the inquiry's attempt is still the one in doubt.
    pub(crate) async fn decide_on(
        &self,
        inquiry: Inquiry,
        operator: &str,
        finding: Finding,
    ) -> Result<State, Error> {
        let found = finding.about(inquiry).await;
        if let Some(known) = self.local_finding(&found.inquiry).await?
            && known.verdict.conclusion != found.verdict.conclusion
        {
            let has_happened = known.verdict.conclusion == Conclusion::Happened;
            self.record_if_current(known).await?;
            let message = match has_happened {
                true => {
                    "the handler's own transaction shows that the effect happened, so the operation is now `completed`"
                }
                false => {
                    "the handler's own transaction was never committed, so the operation is now `did_not_happen`"
                }
            };
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        let mut operation = Locked::by_id(self.database(), found.inquiry.operation_id()).await?;
        if !found.is_current(&operation) {
            return Err(Error::new(
                ErrorKind::Conflict,
                "the operation has just changed: read it again",
            ));
        }
        found
            .record(&mut operation, Kind::Decision, Some(operator))
            .await?;
        self.conclude(operation).await
    }

    /// Records what no operator asked for, unless the operation has been settled meanwhile.
    pub(crate) async fn record_if_current(&self, found: Found) -> Result<(), Error> {
        let mut operation = Locked::by_id(self.database(), found.inquiry.operation_id()).await?;
        let is_proof =
            found.verdict.conclusion == Conclusion::Happened && operation.state != State::Completed;
        if is_proof || found.is_current(&operation) {
            found
                .record(&mut operation, Kind::Reconciliation, None)
                .await?;
            self.conclude(operation).await?;
        }
        Ok(())
    }

    async fn conclude(&self, operation: Locked) -> Result<State, Error> {
        let (id, state) = (operation.id.clone(), operation.state);
        let actions = self.actions(&operation.tenant);
        operation.commit().await?;
        // The finding stands, and an action that stays uncertain is safe.
        if let Err(error) = actions.settle(&id, state).await {
            tracing::warn!(%error, operation_id = id, "an action was not settled with its operation");
        }
        Ok(state)
    }

    pub(crate) async fn inquiry(
        &self,
        tenant: &str,
        operation_id: &str,
        operator: &str,
    ) -> Result<Inquiry, Error> {
        if operator.trim().is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "the operator's id is empty"));
        }
        let not_found = || Error::new(ErrorKind::NotFound, "there is no such operation");
        if !is_identifier(operation_id) {
            return Err(not_found());
        }
        let operation = Locked::by_id(self.database(), operation_id).await?;
        if operation.tenant != tenant {
            return Err(not_found());
        }
        if operation.state != State::Uncertain {
            let message = format!(
                "the operation is `{}`, and only an uncertain one can be settled",
                operation.state
            );
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        let inquiry = Inquiry::about(&operation);
        operation.commit().await.map(|_| inquiry)
    }

    /// Reads a local effect's record, or else calls the API's function. That may be slow, so no
    /// transaction may be open.
    pub(crate) async fn ask(&self, inquiry: Inquiry) -> Found {
        match self.local_finding(&inquiry).await {
            Ok(Some(found)) => return found,
            Ok(None) => {}
            // The attempt has not been stopped, so no other finding can be trusted.
            Err(error) => {
                return Finding::unknown()
                    .note(error.to_string())
                    .about(inquiry)
                    .await;
            }
        }
        let settings = &self.0.settings;
        let asking = async {
            match &settings.reconciler {
                Some(reconcile) => reconcile(inquiry.clone()).await,
                None => Finding::unknown().note("The API has no reconciliation function."),
            }
        };
        let finding = match tokio::time::timeout(
            ASKING_TIME,
            AssertUnwindSafe(asking).catch_unwind(),
        )
        .await
        {
            Ok(Ok(finding)) => finding,
            Ok(Err(_)) => Finding::unknown().note("The reconciliation function panicked."),
            Err(_) => {
                Finding::unknown().note("The reconciliation function did not answer in time.")
            }
        };
        finding.about(inquiry).await
    }
}
