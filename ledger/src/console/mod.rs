//! Web pages on which a tenant's people grant actions, settle uncertain operations and read the audit.
//!
//! Start with [`Console`]. The pages need no JavaScript, and load nothing from another site.

mod action_list;
mod action_page;
mod address;
mod attempts;
mod builder;
mod card;
mod data;
mod deciding;
mod duplicate;
mod forgery;
mod history;
mod home;
mod layout;
mod lineage;
mod masked;
mod operation_list;
mod operation_page;
mod operation_summary;
mod person;
mod problem;
mod rows;
mod seen;
mod serve;
mod settings;
mod settling;
mod standing;
mod subject;
mod text;
mod visit;
mod widgets;

pub use self::builder::Console;
pub use self::person::Person;
pub use self::subject::Subject;
