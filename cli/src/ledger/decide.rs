//! `toolroute ledger decide`: records an operator's finding on the attempt that they looked into.

use toolroute_ledger::audit::{Conclusion, Handling, OperationRecord};
use toolroute_ledger::{Error, Finding, Ledger, State};

use super::words::words;
use crate::terminal::Format;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("conclusion").required(true))]
pub struct Arguments {
    /// The operation's id, which starts with `op_`
    pub id: String,
    /// It took effect, and this is the provider's id for it
    #[arg(long, group = "conclusion", value_name = "REFERENCE", value_parser = words)]
    happened: Option<String>,
    /// It had no effect, so the caller's next retry runs it
    #[arg(long, group = "conclusion")]
    did_not_happen: bool,
    /// The attempt that you looked into. It is needed once an earlier one has been settled
    #[arg(long, value_name = "NUMBER")]
    attempt: Option<u64>,
    /// Who decides
    #[arg(long, value_name = "NAME", value_parser = words)]
    by: String,
    /// What you looked at. It is not masked
    #[arg(long, value_name = "TEXT", value_parser = words)]
    note: String,
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
}

impl Arguments {
    /// `record` is the operation, from its first attempt. Gives its new state.
    pub async fn run(
        self,
        ledger: &Ledger,
        record: OperationRecord,
    ) -> Result<State, Box<dyn std::error::Error>> {
        let (tenant, id) = (record.summary.tenant.clone(), &self.id);
        let is_uncertain = record.summary.state == State::Uncertain;
        let (latest, was_settled) = latest_attempt(ledger, record).await?;
        // The same command, run again, would free the key of an attempt that no one has looked into.
        if is_uncertain
            && self
                .attempt
                .map_or(was_settled, |attempt| attempt != latest)
        {
            return Err(format!(
                "the attempt that is uncertain now is number {latest}; look into that one, and then add `--attempt {latest}`"
            )
            .into());
        }
        let finding = (self.happened).map_or_else(Finding::did_not_happen, Finding::happened);
        let finding = finding.note(self.note).of_attempt(latest);
        Ok(ledger.decide(&tenant, id, &self.by, finding).await?)
    }
}

/// The number of the last attempt that ran, and whether any has been settled.
async fn latest_attempt(
    ledger: &Ledger,
    first_page: OperationRecord,
) -> Result<(u64, bool), Error> {
    let (mut page, mut latest, mut was_settled) = (Some(first_page), 0, false);
    while let Some(record) = page.take() {
        let ran = (record.attempts.iter()).rfind(|attempt| attempt.handling == Handling::Ran);
        latest = ran.map_or(latest, |attempt| attempt.number);
        was_settled |= record
            .reconciliations
            .iter()
            .any(|found| found.conclusion != Conclusion::Unknown);
        if let Some(next) = record.next_attempt {
            page = (ledger
                .audit_all_tenants()
                .operation_from(&record.summary.id, next))
            .await?;
        }
    }
    Ok((latest, was_settled))
}
