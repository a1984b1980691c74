//! `toolroute ledger retention`.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo};
use serde::Serialize;
use toolroute_ledger::audit::Query;
use toolroute_ledger::{Error, Ledger};

use super::table::table;
use super::words::words;
use crate::terminal::{Format, note};

#[derive(clap::Args)]
pub struct Arguments {
    /// Without one, every tenant that has a retention of its own is shown
    #[arg(value_parser = words)]
    tenant: Option<String>,
    /// Keep them this long, as in 90d or 12h. Older ones are deleted within an hour, by a running server
    #[arg(long, requires = "tenant", value_parser = duration, value_name = "TIME")]
    set: Option<Duration>,
    /// Return to the retention that the server sets for all
    #[arg(long, requires = "tenant", conflicts_with = "set")]
    unset: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Serialize)]
pub struct Retention {
    tenant: String,
    seconds: u64,
}

/// `m` is refused, since someone who means months would lose their data.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let span = text
        .parse::<Span>()
        .ok()
        .filter(|span| span.get_minutes() == 0);
    let time = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    (time.and_then(|time| time.try_into().ok()))
        .ok_or("write it in weeks, days or hours, as in 90d or 12h")
}

impl Arguments {
    pub async fn run(self, ledger: &Ledger) -> Result<(Format, Vec<Retention>), Error> {
        if let Some(tenant) = self
            .tenant
            .as_ref()
            .filter(|_| self.set.is_some() || self.unset)
        {
            ledger.set_retention(tenant, self.set).await?;
            if ledger
                .audit(tenant)
                .list(&Query::new().limit(1))
                .await?
                .operations
                .is_empty()
            {
                note(&format!(
                    "warning: the tenant {tenant:?} has no operations; check its spelling"
                ));
            }
        }
        let retentions = (ledger.retentions().await?.into_iter())
            .filter(|(tenant, _)| self.tenant.as_ref().is_none_or(|wanted| wanted == tenant))
            .map(|(tenant, time)| Retention {
                tenant,
                seconds: time.as_secs(),
            });
        Ok((self.format, retentions.collect()))
    }
}

pub fn text(retentions: &[Retention]) -> String {
    if retentions.is_empty() {
        return "The server's default applies: 30d, unless it sets another.\n".to_owned();
    }
    let row = |retention: &Retention| {
        let units = [(24 * 3600, "d"), (3600, "h")];
        let fits = |&(size, _): &(u64, &str)| retention.seconds.is_multiple_of(size);
        let (size, unit) = units.into_iter().find(fits).unwrap_or((1, "s"));
        [
            retention.tenant.clone(),
            format!("{}{unit}", retention.seconds / size),
        ]
    };
    table(Some(["TENANT", "RETENTION"]), retentions.iter().map(row))
}
