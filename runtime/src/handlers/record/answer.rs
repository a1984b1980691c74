//! What a handler returns, reduced to the JSON in it.

use axum::Json;

use super::type_name::TypeName;
use crate::generated::typed::Description;
use crate::handlers::derived::DerivedSchema;

/// Tells the handler check what JSON a response type of your own sends.
///
/// One line covers every handler that returns the type.
///
/// ```
/// use axum::Json;
/// use toolroute::handlers::AnswersLike;
///
/// struct Created<T>(T);
/// impl<T> AnswersLike for Created<T> { type Answer = Json<T>; }
/// ```
///
/// For any other type, name the answer on the handler instead: `#[handler(get_issue -> Json<Issue>)]`.
pub trait AnswersLike {
    /// The `Json` that has the same body.
    type Answer;
}

/// A handler's result whose body, when it succeeds, is a `Body` in JSON.
pub trait SendsJson {
    type Body;
}

impl<T> SendsJson for Json<T> {
    type Body = T;
}

impl<T: SendsJson, E> SendsJson for Result<T, E> {
    type Body = T::Body;
}

impl<T: AnswersLike<Answer: SendsJson>> SendsJson for T {
    type Body = <T::Answer as SendsJson>::Body;
}

/// axum takes the body from a tuple's last member.
macro_rules! tuples {
    ($($first:ident $($part:ident)*)?) => {
        impl<$($first, $($part,)*)? T: SendsJson> SendsJson for ($($first, $($part,)*)? T,) {
            type Body = T::Body;
        }
        $(tuples!($($part)*);)?
    };
}

tuples!(A B C D E F G H I J K L M N O P Q);

/// Stands for an `impl Trait` in a handler's result.
pub struct Opaque;

#[derive(Clone, Copy)]
pub struct Answer {
    pub(crate) type_name: TypeName,
    /// The `T` of its `Json<T>`.
    pub(crate) body: Option<TypeName>,
    /// Present if that is made of generated types.
    pub(crate) generated: Option<fn() -> Description>,
    /// Present if that implements `JsonSchema`, and the feature is on.
    pub(crate) schema: Option<DerivedSchema>,
}

impl Answer {
    pub(super) const fn of<T>(body: Option<TypeName>) -> Self {
        Self {
            type_name: TypeName::of::<T>(),
            body,
            generated: None,
            schema: None,
        }
    }

    pub const fn with(
        self,
        generated: Option<fn() -> Description>,
        schema: Option<DerivedSchema>,
    ) -> Self {
        Self {
            generated,
            // The catalog's own schema is the closer one, and the other's code need not be compiled.
            schema: if generated.is_some() { None } else { schema },
            ..self
        }
    }
}
