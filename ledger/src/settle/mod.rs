//! Ends the doubt about operations, and tidies up: on request, and in the background.

pub(crate) mod background;
pub(crate) mod reconcile;
