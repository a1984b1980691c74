//! Who may call what, and what a call can reach or reveal.

pub mod authenticate;
pub mod authorization;
pub mod credentials;
pub mod defaults;
pub mod guard;
pub mod logs;
pub mod oauth;
pub mod real_routers;
pub mod verified_once;
