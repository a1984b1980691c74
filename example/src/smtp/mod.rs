//! Sends mail to outside addresses.

mod compose;
mod connection;
mod server;

pub use compose::{compose, message_id};
pub use server::{Handover, Smtp};
