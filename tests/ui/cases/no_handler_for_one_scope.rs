toolroute::catalog!(pub mod catalog = "shop", state = Shop);

#[derive(Clone)]
struct Shop;

toolroute::mounted!(get_order, get_sales::owner);

fn main() {
    let _ = catalog::router();
}

impl axum::extract::FromRequestParts<Shop> for catalog::Scope {
    type Rejection = ();

    async fn from_request_parts(_: &mut axum::http::request::Parts, _: &Shop) -> Result<Self, ()> {
        Ok(Self::Owner)
    }
}
