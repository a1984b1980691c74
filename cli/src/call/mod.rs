//! `toolroute call`.

mod input;
mod save;
mod view;

use std::path::PathBuf;
use std::time::Duration;

use toolroute::Outcome;
use toolroute::client::{Client, ErrorKind, ProgressUpdate};
use toolroute::report::Report;
use toolroute_model::{visible, words};

use self::input::ToolArguments;
use self::save::Destination;
use crate::terminal::{self, Exit};

const TOKEN: &str = "TOOLROUTE_TOKEN";

#[derive(clap::Args)]
#[command(after_help = "\
The bearer token is read from TOOLROUTE_TOKEN.
Exit: 0 completed, 1 rejected or failed, 2 a wrong command line, 3 uncertain.")]
pub struct Arguments {
    /// The MCP endpoint, such as http://localhost:3000/mcp
    url: String,
    /// The tool to call. Without one, the tools are listed
    tool: Option<String>,
    /// A JSON object, `@FILE` to read one from a file, or `-` for standard input
    arguments: Option<String>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// The operation key, to retry an uncertain call. A tool that takes one gets a new one otherwise
    #[arg(long, requires = "tool", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    key: Option<String>,
    /// Save the result's media to this file; further items go to FILE-2 and so on
    #[arg(long, value_name = "FILE", requires = "tool")]
    save: Option<PathBuf>,
    /// How long to wait for each answer, and for a task [default: 60, more for a slow tool, and an hour for a task]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// If the call needs approval, how long to wait for a person to give it
    #[arg(long, value_name = "SECONDS", requires = "tool", value_parser = seconds)]
    wait: Option<Duration>,
    /// Trust the PEM certificates in this file, beside the system's
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// Send the token to another machine without TLS
    #[arg(long)]
    allow_http: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds above 0")
}

pub fn run(arguments: &Arguments) -> Exit {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    match runtime.enable_all().build() {
        Ok(runtime) => runtime
            .block_on(connect_and_run(arguments))
            .unwrap_or_else(|message| {
                terminal::fail(&visible::text(&message));
                Exit::Usage
            }),
        Err(error) => terminal::fail(&format!("cannot start: {error}")),
    }
}

/// An error is a mistake in the command line, found before any call is sent.
async fn connect_and_run(arguments: &Arguments) -> Result<Exit, String> {
    let client = client(arguments)?;
    let exit = match &arguments.tool {
        Some(tool) => call(&client, tool, arguments).await,
        None => Ok(list(&client, arguments).await),
    };
    // The result is out, and an unclosed session expires by itself.
    let _ = tokio::time::timeout(Duration::from_secs(2), client.close()).await;
    exit
}

fn token() -> Option<String> {
    let token = std::env::var_os(TOKEN)?.to_string_lossy().into_owned();
    (!token.trim().is_empty()).then_some(token)
}

fn show_progress(update: &ProgressUpdate<'_>) {
    let total = update
        .total
        .map(|total| format!(" of {total}"))
        .unwrap_or_default();
    let message = update
        .message
        .map(|message| format!(": {}", visible::line(&words::clip(message))));
    terminal::note(&format!(
        "progress {}{total}{}",
        update.done,
        message.unwrap_or_default()
    ));
}

fn client(arguments: &Arguments) -> Result<Client, String> {
    let mut builder = Client::builder(&arguments.url)
        .on_progress(show_progress)
        .allow_plain_http(arguments.allow_http);
    if let Some(timeout) = arguments.timeout {
        builder = builder.timeout(timeout);
    }
    if let Some(token) = token() {
        builder = builder.bearer(token);
    }
    if let Some(path) = &arguments.ca_cert {
        builder = builder.root_certificates(input::read_file(path)?);
    }
    builder.build().map_err(|error| match error.kind() {
        ErrorKind::PlainHttp => format!("{error} with --allow-http"),
        _ => error.to_string(),
    })
}

async fn list(client: &Client, arguments: &Arguments) -> Exit {
    match client.tools().await {
        Ok(tools) if arguments.json => terminal::print(&view::tools_as_json(&tools), Exit::Success),
        Ok(tools) => terminal::print(&view::table(&tools), Exit::Success),
        Err(report) => show(&report, &view::Call::default(), arguments),
    }
}

async fn call(client: &Client, tool: &str, arguments: &Arguments) -> Result<Exit, String> {
    let input = ToolArguments::read(arguments.arguments.as_deref(), arguments.key.as_deref())?;
    let destination = arguments
        .save
        .as_deref()
        .map(Destination::check)
        .transpose()?;
    let mut call = view::Call {
        key: input.key.clone(),
        key_given: input.key.is_some(),
        ..view::Call::default()
    };

    let report = match client.revision().await {
        Ok(_) => look_up_and_send(client, tool, &input, arguments.wait, &mut call).await?,
        Err(report) => report,
    };
    let saved = destination.map(|destination| destination.save(&report, &mut call.saved));
    let exit = show(&report, &call, arguments);
    Ok(match saved {
        Some(Err(message)) => terminal::fail(&format!("the call completed, but {message}")),
        _ => exit,
    })
}

async fn look_up_and_send(
    client: &Client,
    tool: &str,
    input: &ToolArguments,
    wait: Option<Duration>,
    call: &mut view::Call,
) -> Result<Report, String> {
    let mut action = match client.action(tool, &input.json).await {
        Ok(action) => action,
        Err(error) => {
            let report = error.report().cloned().ok_or_else(|| error.to_string())?;
            terminal::note(
                "the server did not list its tools, so it is not known whether this one needs an operation key",
            );
            return Ok(report);
        }
    };
    call.key = action.operation_key();
    call.repeatable = action.is_repeatable();
    if let Some(key) = call.key.as_ref().filter(|_| !call.key_given) {
        // Before the call, so that the key outlives an interrupted command.
        terminal::note(&format!("sending with --key {key}"));
    }
    let show = |url: &str| {
        let then = match wait {
            Some(_) => "waiting for their decision",
            None => "then run this command again, or add --wait SECONDS",
        };
        terminal::note(&format!("a person must approve this call at {url}"));
        terminal::note(then);
    };
    let sending = client.send_and_wait(&mut action, wait.unwrap_or_default(), show);
    sending.await.map_err(|error| error.to_string())
}

fn show(report: &Report, call: &view::Call, arguments: &Arguments) -> Exit {
    let text = match arguments.json {
        true => view::report_as_json(report, call),
        false => view::report(report, call),
    };
    let printed = terminal::print(&text, Exit::Success);
    match report.http_status().map(|status| status.as_u16()) {
        Some(401) if token().is_none() => {
            terminal::note(&format!("help: set {TOKEN} to your API key"))
        }
        Some(401) => terminal::note(&format!("help: the server refused the key in {TOKEN}")),
        Some(404 | 405) => {
            terminal::note("help: give the URL of the MCP endpoint, which often ends in /mcp")
        }
        _ => {}
    }
    match report.outcome() {
        Outcome::Completed => printed,
        Outcome::Rejected | Outcome::Failed => Exit::Failure,
        Outcome::Uncertain => Exit::Uncertain,
    }
}
