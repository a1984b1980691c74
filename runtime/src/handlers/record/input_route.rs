//! The compile errors for a handler that names no scope, or takes `Input<T>` of an operation on another route.
//!
//! rustc evaluates this in a constant. The macro cannot do it, because it sees only the
//! spelling of a type, and a constant has no `format!`, so the message is built by hand.

use super::parameter::Reads;
use super::signature::Signature;

const CAPACITY: usize = 768;

struct Message {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl Message {
    /// Joins `pieces`, and leaves out any that does not fit.
    const fn join(mut pieces: &[&str]) -> Self {
        let (mut bytes, mut length) = ([0; CAPACITY], 0);
        while let [piece, rest @ ..] = pieces {
            let free = bytes.split_at_mut(length).1;
            if let Some((room, _)) = free.split_at_mut_checked(piece.len()) {
                room.copy_from_slice(piece.as_bytes());
                length += piece.len();
            }
            pieces = rest;
        }
        Self { bytes, length }
    }

    const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}

const fn are_equal(mut one: &[u8], mut other: &[u8]) -> bool {
    while let ([first, rest @ ..], [other_first, other_rest @ ..]) = (one, other)
        && *first == *other_first
    {
        (one, other) = (rest, other_rest);
    }
    one.is_empty() && other.is_empty()
}

const fn contains(mut names: &[&str], wanted: &str) -> bool {
    while let [name, rest @ ..] = names {
        if are_equal(name.as_bytes(), wanted.as_bytes()) {
            return true;
        }
        names = rest;
    }
    false
}

/// Stops the build if `handler` names no scope, or takes the `Input` of a route other than `route`.
///
/// If the handler leaves its scope out, `route` is an example of what it lacks, such as `::owner`.
/// An `Input` of another catalog may well be on this route, so start-up judges that one.
#[track_caller]
pub const fn refuse_wrong_route(catalog: Option<&str>, route: &str, handler: Signature) {
    let served = handler.route_name;
    if let [b':', ..] = route.as_bytes() {
        let message = Message::join(&[
            "`",
            served,
            "` has a route for each scope, so its handler must name one, as in `",
            served,
            route,
            "`",
        ]);
        panic!("{}", message.as_str());
    }
    let (Some(catalog), Some(mut parameters)) = (catalog, handler.parameters) else {
        return;
    };
    while let [parameter, rest @ ..] = parameters {
        if let Reads::Input(input) = parameter.reads
            && contains(&[input.catalog], catalog)
            && !contains(input.routes, route)
        {
            let message = Message::join(&[
                "`",
                handler.name,
                "` serves `",
                served,
                "`, but takes the `Input` of `",
                input.name,
                "`, which is on another route. Take the `Input` of `",
                served,
                "`, or mark the function as the handler of `",
                input.name,
                "`",
            ]);
            panic!("{}", message.as_str());
        }
        parameters = rest;
    }
}
