//! The operator's commands for uncertain operations. Each prints JSON.

use clap::{Args, Subcommand};
use mailroom::AppState;
use serde_json::{Value, json};

use crate::Failure;

#[derive(Args)]
pub struct Target {
    /// The operation's `tenant`
    workspace_id: String,
    /// The operation's `id`
    operation_id: String,
}

#[derive(Subcommand)]
pub enum Step {
    /// List every workspace's uncertain operations, newest first
    Uncertain {
        /// The `next_cursor` of the page before
        #[arg(long)]
        cursor: Option<String>,
    },
    /// Show an operation's history
    Show {
        #[command(flatten)]
        target: Target,
        /// The `next_attempt` of the page before
        #[arg(long, default_value_t = 1, value_name = "NUMBER")]
        from: u64,
    },
    /// Look again for an uncertain operation's effect
    Reconcile {
        #[command(flatten)]
        target: Target,
        /// Who asks
        #[arg(long)]
        by: String,
    },
    /// Record what you established about an uncertain operation
    #[command(group = clap::ArgGroup::new("conclusion").required(true))]
    Decide {
        #[command(flatten)]
        target: Target,
        /// It took effect, and this is the provider's id for it
        #[arg(long, group = "conclusion", value_name = "REFERENCE")]
        happened: Option<String>,
        /// It had no effect, so the caller's next retry runs it
        #[arg(long, group = "conclusion")]
        did_not_happen: bool,
        /// Who decides
        #[arg(long)]
        by: String,
        /// What you looked at
        #[arg(long)]
        note: String,
    },
    /// Print operations for an incident report, with synthetic names and no content
    Export {
        /// The operations' `tenant`
        workspace_id: String,
        /// Their ids
        #[arg(required = true)]
        operation_ids: Vec<String>,
    },
}

impl Step {
    pub async fn run(self, state: &AppState) -> Result<Value, Failure> {
        let ledger = state.ledger();
        Ok(match self {
            Self::Uncertain { cursor } => json!(ledger.uncertain(cursor.as_deref()).await?),
            Self::Show { target, from } => {
                let record = ledger
                    .audit(target.workspace_id)
                    .operation_from(&target.operation_id, from)
                    .await?;
                json!(record.ok_or("there is no such operation")?)
            }
            Self::Reconcile { target, by } => {
                json!({ "state": ledger.reconcile(&target.workspace_id, &target.operation_id, &by).await? })
            }
            Self::Decide {
                target,
                happened,
                by,
                note,
                ..
            } => {
                let Target {
                    workspace_id,
                    operation_id,
                } = target;
                json!({ "state": mailroom::decide(state, &workspace_id, &operation_id, &by, happened.as_deref(), &note).await? })
            }
            Self::Export {
                workspace_id,
                operation_ids,
            } => ledger.audit(workspace_id).export(&operation_ids).await?,
        })
    }
}
