use serde::{Deserialize, Serialize};

toolroute::catalog!(pub mod catalog = "typed");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InboxId(String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessageId(String);

fn find(_: InboxId, _: MessageId) {}

fn show(wanted: catalog::GetMessage) {
    find(wanted.message_id, wanted.inbox_id);
}

fn main() {}
