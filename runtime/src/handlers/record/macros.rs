//! What stands around the code of `#[handler]`, `mounted!` and `served!`.
//!
//! A catalog's module re-exports one of the first two macros as `__handler`.

#[doc(hidden)]
#[macro_export]
macro_rules! __handler {
    (entered $name:literal) => { $crate::__entered!($name) };
    ($($items:tt)*) => { $($items)* };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __handler_without_state {
    (entered $name:literal) => {};
    ($($items:tt)*) => {
        ::core::compile_error!(
            "this catalog was declared without `state`, so it has no handlers here. If this crate serves it, \
             add `state = …` to `toolroute::catalog!`. If another crate does, leave the function unmarked, \
             and name it there in `toolroute::served!`"
        );
    };
}

// The `cfg` stands here, because inside the expansion it would test the user's features.
#[cfg(feature = "testing")]
#[doc(hidden)]
#[macro_export]
macro_rules! __entered {
    ($name:literal) => {
        $crate::__private::v1::note_entry(::core::module_path!(), $name)
    };
}

#[cfg(not(feature = "testing"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __entered {
    ($name:literal) => {};
}
