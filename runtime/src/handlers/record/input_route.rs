//! The compile error for `Input<T>` of an operation on another route.
//!
//! rustc evaluates this in a constant. The macro cannot do it, because it sees only the
//! spelling of a type, and a constant has no `format!`, so the message is built by hand.

use super::parameter::Reads;
use super::signature::Signature;

const CAPACITY: usize = 768;

pub struct Message {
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

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}

const fn contains(mut names: &[&str], wanted: &str) -> bool {
    while let [name, rest @ ..] = names {
        if name.eq_ignore_ascii_case(wanted) {
            return true;
        }
        names = rest;
    }
    false
}

/// What is wrong, if `handler` takes the `Input` of another route.
///
/// An `Input` of another catalog may well be on this route, so start-up judges that one.
pub const fn misplaced_input(catalog: Option<&str>, handler: &Signature) -> Option<Message> {
    let (Some(catalog), Some(mut parameters)) = (catalog, handler.parameters) else {
        return None;
    };
    let served = handler.route_name;
    while let [parameter, rest @ ..] = parameters {
        if let Reads::Input(_, Some(input)) = parameter.reads
            && contains(&[input.catalog], catalog)
            && !contains(input.served_as, served)
        {
            return Some(Message::join(&[
                "`",
                handler.name,
                "` serves `",
                served,
                "`, but takes the `Input` of `",
                input.operation,
                "`, which is on another route. Take the `Input` of `",
                served,
                "`, or mark the function as the handler of `",
                input.operation,
                "`",
            ]));
        }
        parameters = rest;
    }
    None
}
