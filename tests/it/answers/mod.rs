//! What a model is shown of an answer.

pub mod budget;
pub mod losses;
pub mod notes;
pub mod output;
pub mod replays;
pub mod results;
pub mod shaping;
