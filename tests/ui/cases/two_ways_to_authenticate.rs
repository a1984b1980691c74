use axum::{extract::FromRequestParts, http::request::Parts};

toolroute::catalog!(pub mod catalog = "checked", state = (), authenticate = "GET /me");
toolroute::mounted!(get_inbox, get_message);

impl FromRequestParts<()> for catalog::Scope {
    type Rejection = ();

    async fn from_request_parts(_: &mut Parts, _: &()) -> Result<Self, ()> {
        Ok(Self::Any)
    }
}

fn main() {}
