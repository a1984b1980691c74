//! Lets concurrent calls share a commit.
//!
//! Two changes make up nearly all of a ledger's work: the start of an operation under a new key,
//! and its result. Neither needs to read the operation first, so one transaction saves all that
//! are waiting. It declines each one about which anything is unusual, and that call then takes
//! the operation's lock by itself. No caller goes on before the commit is durable.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde_json::json;
use sqlx::AssertSqlSafe;
use tokio::sync::oneshot;

use super::database::{Database, LOCK_WAIT, Transaction};
use super::dialect::Dialect;
use super::draft::Draft;
use super::effects;
use super::line::Line;
use super::pace::{MAX_DRAFTS, Pace, Running};
use super::save::{Guard, save};
use crate::Error;
use crate::record::effect::Effect;

/// A batch ends with the draft that takes its payloads past this size.
const MAX_BYTES: usize = 4 << 20;

pub(crate) enum Batched {
    /// The draft, as it was committed.
    Committed(Box<Draft>),
    /// Nothing was written, and the call must go on by itself.
    Declined,
    /// Nothing was written in time.
    TimedOut(Error),
    /// The database did not say whether it committed.
    InDoubt(Error),
}

struct Job {
    draft: Draft,
    is_start: bool,
    effect: Option<Effect>,
    /// Set by whoever comes first: the writer that takes the job, or its caller who gives up.
    is_claimed: Arc<AtomicBool>,
    /// Dropping it declines the job.
    reply: oneshot::Sender<Result<Draft, Error>>,
}

#[derive(Default)]
struct Waiting {
    line: Line<Job>,
    has_writer: bool,
    next_batch_by: Option<Instant>,
}

pub(crate) struct Batches {
    database: Arc<Database>,
    waiting: Mutex<Waiting>,
    pace: Pace,
}

impl Batches {
    pub(crate) fn new(database: Arc<Database>) -> Arc<Self> {
        Arc::new(Self {
            database,
            waiting: Mutex::default(),
            pace: Pace::default(),
        })
    }

    /// Commits a new operation with its first attempt, if nothing is known of its key or its effect.
    pub(crate) async fn start(self: &Arc<Self>, draft: Draft, effect: Option<Effect>) -> Batched {
        self.commit(draft, true, effect).await
    }

    /// Hold this while a handler runs.
    pub(crate) fn expect_result(&self) -> Running<'_> {
        self.pace.count_handler()
    }

    /// Commits an attempt's result, if nothing has happened to its operation since it started.
    pub(crate) async fn finish(self: &Arc<Self>, draft: Draft) -> Batched {
        self.commit(draft, false, None).await
    }

    async fn commit(
        self: &Arc<Self>,
        draft: Draft,
        is_start: bool,
        effect: Option<Effect>,
    ) -> Batched {
        let ((reply, mut answer), is_claimed) = (oneshot::channel(), Arc::<AtomicBool>::default());
        let job = Job {
            draft,
            is_start,
            effect,
            is_claimed: is_claimed.clone(),
            reply,
        };
        let had_writer = {
            let mut waiting = self.waiting();
            match is_start {
                true => waiting.line.push_arrival(job.draft.tenant.clone(), job),
                false => waiting.line.push_result(job),
            }
            self.pace.count_job();
            std::mem::replace(&mut waiting.has_writer, true)
        };
        if !had_writer {
            tokio::spawn(Writer(Some(self.clone())).run());
        }
        let waited = (self.database).limited(async { Ok::<_, Error>((&mut answer).await) });
        let answer = match waited.await {
            Ok(answer) => answer,
            // To leave now would leave an operation that is running, and that no one runs.
            Err(_) if is_claimed.swap(true, Ordering::AcqRel) => answer.await,
            Err(late) => return Batched::TimedOut(late),
        };
        match answer {
            Ok(Ok(draft)) => Batched::Committed(draft.into()),
            Ok(Err(error)) => Batched::InDoubt(error),
            Err(_) => Batched::Declined,
        }
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A call that has given up was told that it never runs, so its job is left out.
    fn take(&self) -> Vec<Job> {
        let (mut waiting, mut jobs, mut bytes) = (self.waiting(), Vec::new(), 0);
        while jobs.len() < MAX_DRAFTS
            && bytes < MAX_BYTES
            && let Some(job) = waiting.line.pop()
        {
            if !job.is_claimed.swap(true, Ordering::AcqRel) {
                bytes += job.draft.unsaved.bytes();
                jobs.push(job);
            }
        }
        jobs
    }

    async fn commit_next(&self) {
        let database = &self.database;
        let next_batch_by = self.waiting().next_batch_by;
        if let Some(end) = next_batch_by {
            self.pace
                .gather(end, || self.waiting().line.has_results())
                .await;
        }
        let begin = tokio::time::timeout(database.max_wait, database.begin(LOCK_WAIT));
        let mut transaction = match begin.await {
            Ok(Ok(transaction)) => transaction,
            // Each call then meets the error by itself.
            Ok(Err(_)) => return drop(self.take()),
            Err(_) => return self.waiting().line.retain(|job| !job.reply.is_closed()),
        };
        // The jobs are taken only now, so that those which came during the wait share this commit.
        let (began, jobs) = (self.pace.begin_batch(), self.take());
        let jobs = match database.limited(write(&mut transaction, jobs)).await {
            Ok(jobs) if jobs.is_empty() => return,
            Ok(jobs) => jobs,
            Err(error) => return tracing::debug!(%error, "the calls of a batch go on one by one"),
        };
        let committed = transaction.commit().await;
        self.waiting().next_batch_by = self.pace.next_batch_by(began, jobs.len());
        for Job { draft, reply, .. } in jobs {
            let answer = committed.as_ref().map(|()| draft);
            drop(reply.send(answer.map_err(|error| Error::new(error.kind(), error.to_string()))));
        }
    }
}

/// The one task that commits batches, for as long as any job waits.
struct Writer(Option<Arc<Batches>>);

impl Writer {
    async fn run(mut self) {
        while let Some(batches) = self.0.clone() {
            batches.commit_next().await;
            let mut waiting = batches.waiting();
            if waiting.line.is_empty() {
                (waiting.has_writer, self.0) = (false, None);
            }
        }
    }
}

impl Drop for Writer {
    /// If its runtime stops, the jobs are declined, and the next one starts another writer.
    fn drop(&mut self) {
        if let Some(batches) = &self.0 {
            *batches.waiting() = Waiting::default();
        }
    }
}

/// Gives the jobs that were written.
async fn write(transaction: &mut Transaction, mut jobs: Vec<Job>) -> sqlx::Result<Vec<Job>> {
    let mut taken = taken_names(transaction, &jobs).await?;
    // Of several jobs with one key, one effect or one operation, only the first stays.
    jobs.retain(|job| (names(job).chain([&job.draft.id])).all(|name| taken.insert(name.clone())));
    if jobs.is_empty() {
        return Ok(jobs);
    }
    let mut drafts: Vec<_> = jobs.iter_mut().map(|job| &mut job.draft).collect();
    let saved = save(transaction, Guard::Compare, &mut drafts).await?;
    jobs.retain(|job| saved.contains(&job.draft.id));

    let claims = jobs
        .iter()
        .filter_map(|job| Some((job.draft.id.as_str(), job.effect.as_ref()?)));
    effects::insert(transaction, claims.collect()).await?;
    Ok(jobs)
}

/// The digests that a start must be the first to use: its key's, and its effect's.
fn names(job: &Job) -> impl Iterator<Item = &String> {
    let key = job.is_start.then_some(&job.draft.key_digest);
    key.into_iter()
        .chain(job.effect.as_ref().map(|effect| &effect.digest))
}

/// Locks the jobs' names as a single call would. Reads the time, and gives the names that are in use.
async fn taken_names(transaction: &mut Transaction, jobs: &[Job]) -> sqlx::Result<HashSet<String>> {
    let dialect = transaction.dialect;
    let names: Vec<_> = jobs.iter().flat_map(names).map(|name| [name]).collect();
    let (rows, mut taken) = (json!(names).to_string(), HashSet::new());
    let select = |condition: &str| {
        format!(
            "SELECT value ->> 0 FROM {} WHERE {condition}",
            dialect.each_row()
        )
    };
    if dialect == Dialect::Postgres && !names.is_empty() {
        let sql = select("NOT pg_try_advisory_xact_lock(hashtextextended(value ->> 0, 0))");
        let busy = sqlx::query_scalar::<_, String>(AssertSqlSafe(sql)).bind(&rows);
        taken.extend(busy.fetch_all(&mut **transaction).await?);
    }
    // This is a statement of its own, so that it sees what was committed before the locks were taken.
    // It asks for the time in the same trip.
    let known = select(
        "coalesce((SELECT 1 FROM toolroute_states WHERE key_digest = value ->> 0),
            (SELECT 1 FROM toolroute_key_links WHERE key_digest = value ->> 0),
            (SELECT max(1) FROM toolroute_effects WHERE digest = value ->> 0)) = 1",
    );
    let sql = format!(
        "SELECT {}, '' UNION ALL SELECT 0, known.* FROM ({known}) known",
        dialect.now()
    );
    let query = sqlx::query_as::<_, (i64, String)>(AssertSqlSafe(sql)).bind(&rows);
    let (times, known): (Vec<_>, Vec<_>) = query
        .fetch_all(&mut **transaction)
        .await?
        .into_iter()
        .unzip();
    taken.extend(known);
    transaction.now = times.into_iter().max().unwrap_or_default();
    Ok(taken)
}
