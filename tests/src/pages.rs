//! Each page whose Rust examples compile on their own.

macro_rules! pages {
    ($($name:ident $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        struct $name;
    )*};
}

pages! {
    Audit "docs/audit.md",
    Calls "docs/calls.md",
    Client "docs/client.md",
    Deployment "docs/deployment.md",
    Handlers "docs/handlers.md",
    Ledger "docs/ledger.md",
    OAuth "docs/oauth.md",
    Reconciliation "docs/reconciliation.md",
    Results "docs/results.md",
    Search "docs/search.md",
    Testing "docs/testing.md",
}
