//! What an open ledger does by itself: it settles the uncertain operations that no caller
//! retries, and deletes old payloads.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;

use super::reconcile::{ASKING_TIME, ask, record, refresh};
use crate::record::audit::Conclusion;
use crate::shared::Shared;
use crate::store::unsettled::{self, Due};
use crate::store::{local, retention};
use crate::{Error, State};

const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(3600);
/// A row that another process holds for longer is left for the next look.
const ROW_WAIT: Duration = Duration::from_secs(1);

/// The two kinds of settling are apart, so that a slow provider does not delay what the database alone can tell.
pub(crate) fn start(shared: &Arc<Shared>) {
    let (weak, pause) = (
        Arc::downgrade(shared),
        (shared.settings.lease / 3).min(LONGEST_PAUSE),
    );
    let (minute, hour) = (Duration::from_secs(60), Duration::from_secs(3600));
    tokio::spawn(repeat(weak.clone(), (pause, pause), settle_what_is_known));
    tokio::spawn(repeat(weak.clone(), (pause, pause), ask_what_is_due));
    tokio::spawn(repeat(weak, (minute, hour), purge_if_serving));
}

async fn repeat<Step>(
    weak: Weak<Shared>,
    (first, pause): (Duration, Duration),
    step: impl Fn(Arc<Shared>) -> Step,
) where
    Step: Future<Output = Result<(), Error>>,
{
    tokio::time::sleep(first).await;
    while let Some(shared) = Shared::if_open(&weak) {
        if let Err(error) = step(shared).await
            && Shared::if_open(&weak).is_some()
        {
            tracing::warn!(%error, "the ledger's work in the background failed, and will be tried again");
        }
        tokio::time::sleep(pause).await;
    }
}

async fn purge_if_serving(shared: Arc<Shared>) -> Result<(), Error> {
    if shared.has_layer.load(Ordering::Relaxed) {
        retention::purge(&shared.database, shared.settings.retention).await?;
    }
    Ok(())
}

/// Makes each operation uncertain whose lease has run out.
pub(crate) async fn expire_leases(shared: &Shared) -> Result<(), Error> {
    for id in unsettled::out_of_lease(&shared.database).await? {
        if let Ok(refreshed) = tokio::time::timeout(ROW_WAIT, refresh(shared, &id, None)).await {
            refreshed?;
        }
    }
    Ok(())
}

async fn settle_what_is_known(shared: Arc<Shared>) -> Result<(), Error> {
    if !shared.settings.reconciles_in_background
        && !shared.has_local_effects.load(Ordering::Relaxed)
    {
        return Ok(());
    }
    expire_leases(&shared).await?;
    each_due(&shared, true, |due| settle_local(&shared, due)).await
}

async fn ask_what_is_due(shared: Arc<Shared>) -> Result<(), Error> {
    match shared.settings.reconciles_in_background {
        true => each_due(&shared, false, |due| ask_once(&shared, due)).await,
        false => Ok(()),
    }
}

/// Calls `settle` for each uncertain operation that is due, a few at once. One's failure stops no other.
async fn each_due<Settling>(
    shared: &Shared,
    is_local: bool,
    settle: impl Fn(Due) -> Settling,
) -> Result<(), Error>
where
    Settling: Future<Output = Result<(), Error>>,
{
    let mut after = String::new();
    loop {
        let due = unsettled::due(&shared.database, is_local, &after).await?;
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

/// Every replica finds the same answer, and only the first is recorded, so this needs no claim.
async fn settle_local(shared: &Shared, (id, ..): Due) -> Result<(), Error> {
    let operation = refresh(shared, &id, None).await?;
    if operation.state == State::Uncertain
        && let Some(verdict) = local::verdict(&shared.database, &operation.inquiry()).await?
    {
        record(shared, &operation.inquiry(), verdict, None).await?;
    }
    Ok(())
}

/// Asks the API's function, unless another replica has claimed this try.
async fn ask_once(shared: &Shared, due: Due) -> Result<(), Error> {
    let (id, _, tries) = &due;
    let doubled = 2_u32.saturating_pow((*tries).try_into().unwrap_or(u32::MAX));
    let back_off = shared
        .settings
        .lease
        .saturating_mul(doubled)
        .min(LONGEST_BACK_OFF);
    // If this process dies while it asks, the claim runs out.
    if !unsettled::postpone(
        &shared.database,
        &due,
        *tries,
        back_off.max(ASKING_TIME * 2),
    )
    .await?
    {
        return Ok(());
    }
    let operation = refresh(shared, id, None).await?;
    if operation.state == State::Uncertain && shared.can_reconcile(&operation) {
        let verdict = ask(shared, &operation.inquiry()).await;
        if *tries == 0 || verdict.conclusion != Conclusion::Unknown {
            record(shared, &operation.inquiry(), verdict, None).await?;
        }
    }
    unsettled::postpone(&shared.database, &due, tries + 1, back_off)
        .await
        .map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shared::Settings;

    #[tokio::test]
    async fn only_a_ledger_that_serves_purges_by_itself() {
        let folder = tempfile::tempdir().unwrap();
        let url = format!("sqlite:{}", folder.path().join("ledger.db").display());
        let shared = Shared::open(&url, Settings::default()).await.unwrap();
        let pool = sqlx::AnyPool::connect(&url).await.unwrap();
        let old = "INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details) VALUES ('o', 0, 't', 1, '{}')";
        for (has_layer, left) in [(false, 1), (true, 0)] {
            sqlx::query(old).execute(&pool).await.unwrap();
            shared.has_layer.store(has_layer, Ordering::Relaxed);

            purge_if_serving(shared.clone()).await.unwrap();

            assert_eq!(
                retention::purge(&shared.database, shared.settings.retention)
                    .await
                    .unwrap(),
                left
            );
        }
    }
}
