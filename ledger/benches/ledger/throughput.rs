//! How many keyed writes get through, and in what order a burst ends.

use std::time::{Duration, Instant};

use axum::Router;
use futures_util::future::try_join_all;

use crate::api::{apps, charge};
use crate::{new_database, report};

const CALLERS: usize = 64;
const ROUNDS: usize = 5;
const ROUND_TIME: Duration = Duration::from_secs(2);
const BURST: usize = 1000;

pub async fn measure() -> bool {
    let database = new_database().await;
    let [plain, keyed] = apps(&database).await;
    let (mut rates, mut bursts) = (Vec::new(), Vec::new());
    // In turns, so that the machine's load falls on both alike.
    for _ in 0..ROUNDS {
        let (without, with) = (rate(&plain).await, rate(&keyed).await);
        rates.push([without, with, with / without]);
        bursts.push(burst(&keyed).await);
    }
    let ([without, with, ratio], [half, other]) = (medians(rates), medians(bursts));
    let figure = format!(
        "{CALLERS} callers: {without:.0} writes a second without the ledger, {with:.0} with it, ratio {ratio:.2}"
    );
    let is_fast = report(figure, ratio >= 0.6);
    let figure = format!(
        "a burst of {BURST}: half are done at {half:.2} of its time, and another tenant's call at {other:.2}"
    );
    report(figure, half <= 0.6) && is_fast
}

fn medians<const N: usize>(mut rounds: Vec<[f64; N]>) -> [f64; N] {
    std::array::from_fn(|figure| {
        rounds.sort_by(|one, other| one[figure].total_cmp(&other[figure]));
        rounds[rounds.len() / 2][figure]
    })
}

async fn rate(app: &Router) -> f64 {
    let started = Instant::now();
    let caller = |app: Router| async move {
        let mut calls = 0_u32;
        while started.elapsed() < ROUND_TIME {
            charge(app.clone(), "acme").await;
            calls += 1;
        }
        calls
    };
    let calls = try_join_all((0..CALLERS).map(|_| tokio::spawn(caller(app.clone())))).await;
    f64::from(calls.unwrap().into_iter().sum::<u32>()) / started.elapsed().as_secs_f64()
}

/// When the middle call of one tenant's burst ends, and a call that another sends just after, as shares of the whole.
async fn burst(app: &Router) -> [f64; 2] {
    let started = Instant::now();
    let send = |tenant: &'static str| {
        let app = app.clone();
        tokio::spawn(async move {
            charge(app, tenant).await;
            started.elapsed()
        })
    };
    let (calls, other): (Vec<_>, _) = ((0..BURST).map(|_| send("acme")).collect(), send("other"));
    let mut times = try_join_all(calls).await.unwrap();
    times.sort();
    [times[BURST / 2 - 1], other.await.unwrap()].map(|time| time.div_duration_f64(times[BURST - 1]))
}
