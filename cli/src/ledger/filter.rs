//! The flags that choose operations.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use toolroute_ledger::audit::{Audit, Query};
use toolroute_ledger::{Ledger, State};

use super::words::words;

#[derive(clap::Args)]
pub struct Filter {
    /// Only this tenant's
    #[arg(long, value_parser = words)]
    tenant: Option<String>,
    /// Only those in this state, such as uncertain or completed
    #[arg(long)]
    state: Option<State>,
    /// Only those with this name in the catalog
    #[arg(long)]
    name: Option<String>,
    /// Only this principal's
    #[arg(long)]
    principal: Option<String>,
    /// Only those of this task
    #[arg(long, requires = "tenant")]
    task: Option<String>,
    /// Only those whose attempt that ran came by this channel
    #[arg(long, value_parser = ["rest", "mcp", "agent"])]
    channel: Option<String>,
    /// Only those with this reference of a provider's
    #[arg(long)]
    reference: Option<String>,
    /// Only those whose attempt that ran began at this time or later: a day in UTC, or a time as in 2026-03-01T09:00:00+01:00
    #[arg(long, value_parser = time, value_name = "TIME")]
    since: Option<Timestamp>,
    /// Only those whose attempt that ran began before this time. A day stands for its start
    #[arg(long, value_parser = time, value_name = "TIME")]
    until: Option<Timestamp>,
}

fn time(text: &str) -> Result<Timestamp, &'static str> {
    let start_of_day = || {
        Date::strptime("%F", text)?
            .to_zoned(TimeZone::UTC)
            .map(|start| start.timestamp())
    };
    (text.parse().or_else(|_| start_of_day())).or(Err(
        "write a day as in 2026-03-01, or a time with its offset as in 2026-03-01T09:00:00Z",
    ))
}

impl Filter {
    pub fn select(self, ledger: &Ledger) -> (Audit, Query) {
        let query = self.state.into_iter().fold(Query::new(), Query::state);
        let query = self.name.into_iter().fold(query, Query::name);
        let query = self.principal.into_iter().fold(query, Query::principal);
        let query = self.task.into_iter().fold(query, Query::task);
        let query = self.channel.into_iter().fold(query, Query::channel);
        let query = self.reference.into_iter().fold(query, Query::reference);
        let query = self.since.into_iter().fold(query, Query::since);
        let query = self.until.into_iter().fold(query, Query::until);
        match self.tenant {
            Some(tenant) => (ledger.audit(tenant), query),
            None => (ledger.audit_all_tenants(), query),
        }
    }
}
