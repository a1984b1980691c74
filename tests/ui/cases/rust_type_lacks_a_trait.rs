use serde::{Deserialize, Serialize};

toolroute::catalog!(pub mod catalog = "typed");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InboxId(String);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MessageId(String);

fn main() {}
