//! The impls of generated types. They expand in users' crates, so every path
//! is absolute, and each function is `#[inline]` so that only those in use are compiled.

#[doc(hidden)]
#[macro_export]
macro_rules! __shape {
    (CATALOG[$name:literal $(, $step:literal)*]) => { $crate::__private::v1::Shape::of_type(&super::CATALOG, $name, &[$($step),*]) };
    ($entry:ident[$($step:literal),*]) => { super::$entry.locate(&[$($step),*]) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __traits {
    ($name:ident, $shape:expr) => {
        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::v1::debug(self, $shape, formatter)
            }
        }

        impl $crate::__private::v1::serde::Serialize for $name {
            fn serialize<__S: $crate::__private::v1::serde::Serializer>(
                &self,
                serializer: __S,
            ) -> ::core::result::Result<__S::Ok, __S::Error> {
                $crate::__private::v1::serialize(self, $shape, serializer)
            }
        }

        impl<'de> $crate::__private::v1::serde::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__private::v1::serde::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                $crate::__private::v1::deserialize($shape, deserializer)
            }
        }

        impl $crate::__private::v1::Described for $name {
            #[inline]
            fn describe() -> $crate::__private::v1::Description {
                $crate::__private::v1::Description::of_shape($shape)
            }
        }

        $crate::__json_schema!($name, $shape);
    };
}

// The `cfg` stands here, because inside the expansion it would test the user's features.
#[cfg(feature = "schemars")]
#[doc(hidden)]
#[macro_export]
macro_rules! __json_schema {
    ($name:ident, $shape:expr) => {
        impl $crate::__private::v1::schemars::JsonSchema for $name {
            #[inline]
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                ::std::borrow::Cow::Borrowed(::core::stringify!($name))
            }

            #[inline]
            fn schema_id() -> ::std::borrow::Cow<'static, str> {
                ::std::borrow::Cow::Borrowed(::core::any::type_name::<Self>())
            }

            #[inline]
            fn json_schema(
                generator: &mut $crate::__private::v1::schemars::SchemaGenerator,
            ) -> $crate::__private::v1::schemars::Schema {
                $shape.json_schema(generator)
            }
        }
    };
}

#[cfg(not(feature = "schemars"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __json_schema {
    ($name:ident, $shape:expr) => {};
}

/// A field that holds a `rust` type is written `name as Via`.
#[doc(hidden)]
#[macro_export]
macro_rules! __fields {
    ($name:ident, $shape:expr, [$($field:ident $(as $via:ty)?),*]) => {
        impl $crate::__private::v1::Value for $name {
            #[inline]
            fn decode(cursor: $crate::__private::v1::Cursor<'_>) -> Self {
                let fields = &mut cursor.fields();
                Self { $($field: <_ as $crate::__private::v1::Value<$($via)?>>::take(fields),)* }
            }

            #[inline]
            fn view(&self) -> $crate::__private::v1::View<'_> {
                $crate::__private::v1::View::record(
                    &[::core::stringify!($name) $(, ::core::stringify!($field))*],
                    [$(<_ as $crate::__private::v1::Value<$($via)?>>::part(&self.$field)),*],
                )
            }
        }

        $crate::__traits!($name, $shape);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __request {
    ($name:ident, $entry:ident, $fields:tt, $names:tt) => {
        $crate::__fields!($name, $entry.locate(&[]), $fields);

        impl $crate::Request for $name {
            const __INPUT_OF: $crate::__private::v1::InputOf =
                $crate::__private::v1::InputOf::new(&$entry, &$names);
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    ($name:ident, $root:ident $steps:tt, $fields:tt) => {
        $crate::__fields!($name, $crate::__shape!($root $steps), $fields);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __choice {
    ($name:ident, $root:ident $steps:tt, [$($variant:ident),*]) => {
        impl $crate::__private::v1::Value for $name {
            #[inline]
            fn decode(cursor: $crate::__private::v1::Cursor<'_>) -> Self {
                [$(Self::$variant),*][cursor.choice()]
            }

            #[inline]
            fn view(&self) -> $crate::__private::v1::View<'_> {
                let name = [$(::core::stringify!($variant)),*][*self as usize];
                $crate::__private::v1::View::variant(*self as usize, name, [])
            }
        }

        /// The value as the catalog spells it.
        impl ::core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                formatter.pad(&$crate::__shape!($root $steps).text_of(*self as usize))
            }
        }

        $crate::__traits!($name, $crate::__shape!($root $steps));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __union {
    ($name:ident, $root:ident $steps:tt, [$($index:literal: $variant:ident $(($value:ident $(as $via:ty)?))?),*]) => {
        impl $crate::__private::v1::Value for $name {
            #[inline]
            fn decode(cursor: $crate::__private::v1::Cursor<'_>) -> Self {
                let (index, cursor) = cursor.branch();
                // With a function for each variant, the stack holds only the value of the one that is read.
                let variant: fn($crate::__private::v1::Cursor<'_>) -> Self = match index {
                    $($index => |_cursor| Self::$variant $((<_ as $crate::__private::v1::Value<$($via)?>>::decode(_cursor)))?,)*
                    _ => cursor.past_the_branches(),
                };
                variant(cursor)
            }

            #[inline]
            fn view(&self) -> $crate::__private::v1::View<'_> {
                match self {
                    $(Self::$variant $(($value))? => $crate::__private::v1::View::variant(
                        $index,
                        ::core::stringify!($variant),
                        [$(<_ as $crate::__private::v1::Value<$($via)?>>::part($value))?],
                    ),)*
                }
            }
        }

        $crate::__traits!($name, $crate::__shape!($root $steps));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __newtype {
    ($name:ident, $root:ident $steps:tt) => {
        impl $crate::__private::v1::Value for $name {
            #[inline]
            fn decode(cursor: $crate::__private::v1::Cursor<'_>) -> Self {
                Self(<_ as $crate::__private::v1::Value>::decode(cursor))
            }

            #[inline]
            fn view(&self) -> $crate::__private::v1::View<'_> {
                let value = <_ as $crate::__private::v1::Value>::part(&self.0);
                $crate::__private::v1::View::newtype(::core::stringify!($name), value)
            }
        }

        $crate::__traits!($name, $crate::__shape!($root $steps));
    };
}

/// A row of the catalog's table of `rust` types. Each bound has a trait here, to be missed in the catalog's terms.
#[doc(hidden)]
#[macro_export]
macro_rules! __rust_type {
    ($type:ty, $name:literal, $message:literal) => {
        $crate::__rust_type! {
            @ $type, $name, $message,
            HasClone "it needs `Clone`" [::core::clone::Clone]
            HasDebug "it needs `Debug`" [::core::fmt::Debug]
            HasPartialEq "it needs `PartialEq`" [::core::cmp::PartialEq]
            HasSerialize "it needs `serde::Serialize`" [$crate::__private::v1::serde::Serialize]
            HasDeserialize "it needs `serde::Deserialize`" [$crate::__private::v1::serde::de::DeserializeOwned]
            HasThreads "it needs `Send` and `Sync`" [::core::marker::Send + ::core::marker::Sync + 'static]
        }
    };
    (@ $type:ty, $name:literal, $message:literal, $($has:ident $label:literal [$($bound:tt)*])*) => {{
        $(
            #[diagnostic::on_unimplemented(message = $message, label = $label)]
            trait $has: $($bound)* {}
            #[diagnostic::do_not_recommend]
            impl<T: $($bound)*> $has for T {}
        )*
        const fn row<T: $($has +)*>() -> $crate::__private::v1::RustType {
            $crate::__private::v1::RustType::of::<T>($name)
        }
        row::<$type>()
    }};
}

/// Only a generated file without a version calls this.
#[doc(hidden)]
#[macro_export]
macro_rules! __unstamped {
    ($($ignored:tt)*) => {
        $crate::__private::v1::generated_by!("0.1.0");
    };
}
