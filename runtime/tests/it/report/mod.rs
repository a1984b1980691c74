mod direct;
mod fixtures;
mod properties;
mod steps;
mod wording;

use axum::http::StatusCode;
use serde_json::{Value, json};
use toolroute::report::{Answer, Content, Report, Sent, Verdict, decode};

const ID: u64 = 7;

fn answer(sent: Sent, status: u16, body: impl ToString) -> Report {
    let status = StatusCode::from_u16(status).unwrap();
    decode(sent, Answer::http(status, body.to_string().as_bytes()))
}

fn write(status: u16, body: impl ToString) -> Report {
    answer(Sent::write(ID), status, body)
}

fn read(status: u16, body: impl ToString) -> Report {
    answer(Sent::read(ID), status, body)
}

fn result(result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": ID, "result": result })
}

fn error(code: i64, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": ID, "error": { "code": code, "message": message } })
}

fn text(text: impl ToString, is_error: bool) -> Value {
    result(
        json!({ "isError": is_error, "content": [{ "type": "text", "text": text.to_string() }] }),
    )
}

fn stated(is_error: bool, meta: Value) -> Value {
    let mut body = text("{}", is_error);
    body["result"]["_meta"] = json!({ "toolroute/result": meta });
    body
}

fn explanation(report: &Report) -> &[Content] {
    match report.verdict() {
        Verdict::Rejected(content) | Verdict::Failed(content) | Verdict::Uncertain(content) => {
            content
        }
        Verdict::Completed(_) => panic!("completed"),
    }
}
