//! Settles uncertain operations that no caller retries.

use std::sync::Weak;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::join_all;
use sqlx::AssertSqlSafe;

use crate::audit::Conclusion;
use crate::ledger::Shared;
use crate::reconcile::ASKING_TIME;
use crate::store::{IS_UNSETTLED, Locked, milliseconds};
use crate::{Error, Inquiry, Ledger, State};

/// How many operations are looked into at once.
const AT_ONCE: usize = 8;
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(3600);

/// SQL that is true if the ledger can settle the state `s` by itself.
const IS_LOCAL: &str =
    "s.local_attempt = s.holder AND NOT EXISTS (SELECT 1 FROM toolroute_local_effects
    WHERE operation_id = s.operation_id AND attempt = s.holder AND conclusion = 'unknown')";

/// An operation's id, the attempt in doubt, and how often it has been asked about.
type Due = (String, i64, i64);

pub(crate) async fn reconcile_regularly(shared: Weak<Shared>, lease: Duration) {
    let pause = (lease / 3).min(LONGEST_PAUSE);
    // There are two loops, so that a slow provider does not delay what the database alone can tell.
    tokio::join!(
        repeat(&shared, pause, Ledger::settle_what_is_known),
        repeat(&shared, pause, Ledger::ask_what_is_due),
    );
}

async fn repeat<Step>(shared: &Weak<Shared>, pause: Duration, step: impl Fn(Ledger) -> Step)
where
    Step: Future<Output = Result<(), Error>>,
{
    loop {
        tokio::time::sleep(pause).await;
        let Some(ledger) = Ledger::if_open(shared) else {
            return;
        };
        if let Err(error) = step(ledger).await
            && Ledger::if_open(shared).is_some()
        {
            tracing::warn!(%error, "uncertain operations could not be looked into");
        }
    }
}

impl Ledger {
    async fn settle_what_is_known(self) -> Result<(), Error> {
        if !self.0.settings.reconciles_in_background
            && !self.0.has_local_effects.load(Ordering::Relaxed)
        {
            return Ok(());
        }
        self.expire_leases().await?;
        self.each_due(IS_LOCAL, |(id, ..)| self.settle_local(id))
            .await
    }

    async fn ask_what_is_due(self) -> Result<(), Error> {
        if !self.0.settings.reconciles_in_background {
            return Ok(());
        }
        let now = self.database().dialect.now();
        let is_due = format!("NOT ({IS_LOCAL}) AND coalesce(i.due_at, 0) <= {now}");
        self.each_due(&is_due, |due| self.ask_once(due)).await
    }

    /// Calls `settle` for each uncertain operation that meets `condition`. One's failure stops no other.
    async fn each_due<Settling>(
        &self,
        condition: &str,
        settle: impl Fn(Due) -> Settling,
    ) -> Result<(), Error>
    where
        Settling: Future<Output = Result<(), Error>>,
    {
        let database = self.database();
        let sql = format!(
            "SELECT s.operation_id, s.holder, coalesce(i.tries, 0) FROM {}
             LEFT JOIN toolroute_inquiries i ON i.operation_id = s.operation_id AND i.attempt = s.holder
             WHERE {IS_UNSETTLED} AND s.state = 'uncertain' AND s.operation_id > $1 AND {condition}
             ORDER BY s.operation_id LIMIT {AT_ONCE}",
            database.dialect.unsettled_states()
        );
        let mut after = String::new();
        loop {
            let query = sqlx::query_as(AssertSqlSafe(sql.as_str())).bind(after);
            let due: Vec<Due> = database.limited(query.fetch_all(database.reader())).await?;
            let Some((last, ..)) = due.last() else {
                return Ok(());
            };
            after = last.clone();
            let results = join_all(due.into_iter().map(&settle)).await;
            for error in results.into_iter().filter_map(Result::err) {
                tracing::warn!(%error, "an uncertain operation could not be looked into");
            }
        }
    }

    async fn inquiry_if_uncertain(&self, id: &str) -> Result<Option<Inquiry>, Error> {
        let operation = Locked::by_id(self.database(), id).await?.commit().await?;
        Ok((operation.state == State::Uncertain).then(|| Inquiry::about(&operation)))
    }

    /// Every replica finds the same answer, and only the first is recorded, so this needs no claim.
    async fn settle_local(&self, id: String) -> Result<(), Error> {
        if let Some(inquiry) = self.inquiry_if_uncertain(&id).await?
            && let Some(found) = self.local_finding(&inquiry).await?
        {
            self.record_if_current(found).await?;
        }
        Ok(())
    }

    /// Asks the API's function, unless another replica has claimed this try.
    async fn ask_once(&self, due: Due) -> Result<(), Error> {
        let ((id, _, tries), settings) = (&due, &self.0.settings);
        let doubled = 2_u32.saturating_pow((*tries).try_into().unwrap_or(u32::MAX));
        let back_off = settings.lease.saturating_mul(doubled).min(LONGEST_BACK_OFF);
        // If this process dies while it asks, the claim runs out.
        let claimed_for = back_off.max(ASKING_TIME * 2);
        if !self.postpone(&due, *tries, claimed_for).await? {
            return Ok(());
        }
        if let Some(inquiry) = self.inquiry_if_uncertain(id).await? {
            let found = self.ask(inquiry).await;
            if *tries == 0 || found.verdict.conclusion != Conclusion::Unknown {
                self.record_if_current(found).await?;
            }
        }
        self.postpone(&due, tries + 1, back_off).await.map(drop)
    }

    /// Counts the try, and sets when the next is due. Gives `false` unless the stored count was `expected`.
    async fn postpone(
        &self,
        (id, attempt, tries): &Due,
        expected: i64,
        time: Duration,
    ) -> Result<bool, Error> {
        let sql = format!(
            "INSERT INTO toolroute_inquiries (operation_id, attempt, tries, due_at) VALUES ($1, $2, $3, {} + $4)
             ON CONFLICT (operation_id, attempt) DO UPDATE SET tries = excluded.tries, due_at = excluded.due_at
             WHERE toolroute_inquiries.tries = $5",
            self.database().dialect.now()
        );
        let query = sqlx::query(AssertSqlSafe(sql))
            .bind(id)
            .bind(attempt)
            .bind(tries + 1);
        let query = query.bind(milliseconds(time)).bind(expected);
        Ok(self.database().write(query).await? == 1)
    }
}
