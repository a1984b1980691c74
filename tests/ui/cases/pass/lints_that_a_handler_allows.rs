#![deny(deprecated, unused_qualifications)]

toolroute::catalog!(pub mod catalog = "checked", state = ());

#[deprecated]
type Id = axum::extract::Path<String>;

#[allow(deprecated)]
#[toolroute::handler(get_inbox)]
async fn show_inbox(_: Id) {}

#[toolroute::handler(get_message)]
#[expect(deprecated)]
async fn show_message(_: Id) {
    #![allow(unused_variables)]
    let inner_attributes_stay_first = ();
}

fn main() {
    let _ = catalog::router();
}
