//! `toolroute ledger`: an operator's view of a ledger's database.

mod decide;
mod filter;
mod retention;
mod show;
mod table;
mod words;

use std::io::Write;
use std::pin::pin;

use futures_util::StreamExt;
use serde::Serialize;
use toolroute_ledger::Ledger;
use toolroute_ledger::audit::{Audit, OperationRecord};

use self::filter::Filter;
use self::words::words;
use crate::terminal::{Exit, Format, fail, note, print};

type Failure = Box<dyn std::error::Error>;

#[derive(clap::Args)]
pub struct Arguments {
    /// `sqlite:FILE` or `postgres://…`
    #[arg(
        long,
        env = "DATABASE_URL",
        hide_env_values = true,
        global = true,
        value_name = "URL"
    )]
    database_url: Option<String>,
    /// Create or upgrade the ledger's tables. An older server can then no longer start
    #[arg(long, global = true)]
    migrate: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List operations, newest first, of all tenants unless one is named
    List {
        #[command(flatten)]
        filter: Filter,
        /// How many to a page
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=500))]
        limit: u16,
        /// Go on from where the page before ended
        #[arg(long, value_parser = words)]
        cursor: Option<String>,
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// List the actions that wait for a person, oldest first
    Pending {
        /// Only this tenant's
        #[arg(long, value_parser = words)]
        tenant: Option<String>,
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// Show an operation's history
    Show {
        /// The operation's id, which starts with `op_`
        #[arg(required_unless_present = "key", conflicts_with = "key")]
        id: Option<String>,
        /// Find it by the operation key that its caller sent
        #[arg(long, requires_all = ["tenant", "principal"])]
        key: Option<String>,
        /// The tenant of that caller
        #[arg(long, requires = "key")]
        tenant: Option<String>,
        /// The principal of that caller
        #[arg(long, requires = "key")]
        principal: Option<String>,
        /// Begin with the attempt of this number
        #[arg(long, default_value_t = 1, value_name = "NUMBER")]
        from: u64,
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// Record what you established about an uncertain operation. It runs nothing, and cannot be undone
    Decide(decide::Arguments),
    /// Print operations as CSV, with masked arguments and approvers
    Export {
        #[command(flatten)]
        filter: Filter,
        /// Print these operations as JSON for an incident report, with synthetic names and no content
        #[arg(long, num_args = 1.., value_name = "ID", conflicts_with = "Filter")]
        incident: Vec<String>,
    },
    /// Show or set how long a tenant's arguments and responses are kept
    Retention(retention::Arguments),
}

pub fn run(arguments: Arguments) -> Exit {
    let Some(url) = arguments.database_url.filter(|url| !url.is_empty()) else {
        note(
            "error: name the database in DATABASE_URL or --database-url, as in `sqlite:ledger.db`",
        );
        return Exit::Usage;
    };
    let work = async {
        let builder = Ledger::builder()
            .max_connections(2)
            .migrate(arguments.migrate);
        let ledger = builder.connect(&url).await?;
        let exit = arguments.command.run(&ledger).await;
        ledger.close().await;
        exit
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let exit = runtime
        .map_err(Failure::from)
        .and_then(|runtime| runtime.block_on(work));
    exit.unwrap_or_else(|error| fail(&error.to_string()))
}

impl Command {
    async fn run(self, ledger: &Ledger) -> Result<Exit, Failure> {
        match self {
            Self::List {
                filter,
                limit,
                cursor,
                format,
            } => {
                let (audit, query) = filter.select(ledger);
                let query = query.with_arguments().limit(limit.into());
                let page = audit
                    .list(
                        &cursor
                            .into_iter()
                            .fold(query, |query, cursor| query.cursor(cursor)),
                    )
                    .await?;
                let exit = output(format, &page, || show::list(&page.operations))?;
                if let (Some(cursor), Format::Text) = (page.next_cursor, format) {
                    note(&format!("There are more: add --cursor {cursor}"));
                }
                Ok(exit)
            }
            Self::Pending { tenant, format } => {
                let audit =
                    tenant.map_or_else(|| ledger.audit_all_tenants(), |own| ledger.audit(own));
                let actions = audit.pending_actions().await?;
                output(format, &actions, || show::pending(&actions))
            }
            Self::Show {
                id,
                key,
                tenant,
                principal,
                from,
                format,
            } => {
                let id = match key.zip(tenant.zip(principal)) {
                    Some((key, (tenant, principal))) => {
                        let record = ledger
                            .audit(tenant)
                            .operation_by_key(&principal, &key)
                            .await?;
                        record
                            .ok_or("that principal has no operation under that key")?
                            .summary
                            .id
                    }
                    None => id.unwrap_or_default(),
                };
                let record = find(ledger, &id, from).await?;
                output(format, &record, || show::history(&record))
            }
            Self::Decide(arguments) => {
                let (format, id) = (arguments.format, arguments.id.clone());
                let state = arguments.run(ledger, find(ledger, &id, 1).await?).await?;
                let result = serde_json::json!({ "id": id, "state": state });
                output(format, &result, || format!("{id} is now {state}.\n"))
            }
            Self::Export { incident, .. } if !incident.is_empty() => {
                for id in &incident {
                    find(ledger, id, 1).await?;
                }
                let report = ledger.audit_all_tenants().export(&incident).await?;
                Ok(print(&format!("{report:#}\n"), Exit::Success))
            }
            Self::Export { filter, .. } => {
                let (audit, query) = filter.select(ledger);
                export(&audit, query).await
            }
            Self::Retention(arguments) => {
                let (format, retentions) = arguments.run(ledger).await?;
                output(format, &retentions, || retention::text(&retentions))
            }
        }
    }
}

async fn find(ledger: &Ledger, id: &str, from: u64) -> Result<OperationRecord, Failure> {
    let record = ledger.audit_all_tenants().operation_from(id, from).await?;
    Ok(record.ok_or_else(|| {
        format!("there is no operation {id:?}; `toolroute ledger list` shows their ids")
    })?)
}

fn output(
    format: Format,
    value: &impl Serialize,
    text: impl FnOnce() -> String,
) -> Result<Exit, Failure> {
    let text = match format {
        Format::Text => text(),
        Format::Json => serde_json::to_string_pretty(value)? + "\n",
    };
    Ok(print(&text, Exit::Success))
}

async fn export(audit: &Audit, query: toolroute_ledger::audit::Query) -> Result<Exit, Failure> {
    let mut pieces = pin!(audit.csv(query));
    while let Some(piece) = pieces.next().await {
        match std::io::stdout().write_all(&piece?) {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(Exit::Success)
}
