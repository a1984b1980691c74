//! The runtime's integration tests.

mod client;
mod report;

// The mailroom's catalog names these types, and a client needs no more than text for them.
type InboxId = String;
type MessageId = String;
type AttachmentId = String;
