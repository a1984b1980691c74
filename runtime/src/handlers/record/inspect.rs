//! Questions about a handler's types. rustc answers them, so a type alias changes nothing.
//!
//! An inherent item applies where its bound holds, and rustc falls back to the item of
//! [`Fallback`] where it does not. Each question is a constant, for a type that is written down,
//! and a method, for one that is inferred from a function.

use std::marker::PhantomData;

use axum::extract::FromRequestParts;

use super::answer::{Answer, SendsJson};
use super::extractors::Known;
use super::parameter::{Parameter, Reads};
use super::type_name::TypeName;
use crate::generated::typed::{Described, Description};
use crate::handlers::derived::DerivedSchema;

pub struct Inspect<T, S = ()>(PhantomData<(T, S)>);

impl<T, S> Clone for Inspect<T, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, S> Copy for Inspect<T, S> {}

macro_rules! questions {
    ($($constant:ident $method:ident: $type:ty, $(#[$cfg:meta])? if [$($bound:tt)*] { $known:expr } else { $fallback:expr })*) => {
        $($(#[$cfg])? impl<T: $($bound)*, S> Inspect<T, S> {
            pub const $constant: $type = $known;

            pub fn $method(self) -> $type {
                Self::$constant
            }
        })*

        pub trait Fallback: Sized {
            $(const $constant: $type;

            fn $method(self) -> $type {
                Self::$constant
            })*
        }

        impl<T, S> Fallback for Inspect<T, S> {
            $(const $constant: $type = $fallback;)*
        }
    };
}

questions! {
    PARAMETER parameter: Parameter,
        if [Known] { Parameter::of::<T>(T::READS, T::HEADERS) }
        else { Parameter::of::<T>(Reads::Unknown { may_read_body: false }, &[]) }
    LEAVES_BODY leaves_body: bool,
        if [FromRequestParts<S>] { true } else { false }
    READ_SCHEMA read_schema: Option<DerivedSchema>,
        #[cfg(feature = "schemars")]
        if [Known<Value: schemars::JsonSchema>] { Some(DerivedSchema::of::<T::Value>()) } else { None }
    ANSWER answer: Answer,
        if [SendsJson] { Answer::of::<T>(Some(TypeName::of::<T::Body>())) }
        else { Answer::of::<T>(None) }
    GENERATED generated: Option<fn() -> Description>,
        if [SendsJson<Body: Described>] { Some(T::Body::describe) } else { None }
    ANSWER_SCHEMA answer_schema: Option<DerivedSchema>,
        #[cfg(feature = "schemars")]
        if [SendsJson<Body: schemars::JsonSchema>] { Some(DerivedSchema::of::<T::Body>()) } else { None }
}

/// An async function with the parameters `P`.
#[diagnostic::on_unimplemented(
    message = "this is not an async function of at most 16 parameters",
    label = "not a handler's function",
    note = "for a closure or another kind of handler, name the extractors instead, as in `mounted!(get_order(Path<u64>))`"
)]
pub trait Function<P, S> {
    /// Sixteen parameters, of which the missing ones are `()`; then the last that it has; then its result.
    type Slots;

    const SLOTS: Self::Slots;
}

pub fn inspect<S, P, F: Function<P, S>>(_: F) -> F::Slots {
    F::SLOTS
}

/// Implements `Function` for the parameters in the first brackets, and then for one more.
macro_rules! functions {
    (@slot $ignored:ident) => { Inspect(PhantomData) };
    (@unit $ignored:ident) => { () };
    ([$($given:ident)*] $last:ty [$($missing:ident)*]) => {
        #[diagnostic::do_not_recommend]
        impl<F: FnOnce($($given),*) -> R, R: Future, S, $($given),*> Function<($($given,)*), S> for F {
            type Slots = (
                ($(Inspect<$given>,)* $(Inspect<functions!(@unit $missing)>,)*),
                Inspect<$last, S>,
                Inspect<R::Output>,
            );

            const SLOTS: Self::Slots = (
                ($(functions!(@slot $given),)* $(functions!(@slot $missing),)*),
                Inspect(PhantomData),
                Inspect(PhantomData),
            );
        }
        functions!(@more [$($given)*] $($missing)*);
    };
    (@more [$($given:ident)*] $($next:ident $($rest:ident)*)?) => {
        functions!(@next [$($given)*] $($next [$($rest)*])?);
    };
    (@next [$($given:ident)*] $next:ident $rest:tt) => { functions!([$($given)* $next] $next $rest); };
    (@next $given:tt) => {};
}

functions!([] () [P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11 P12 P13 P14 P15 P16]);
