//! The impls of generated types. They expand in users' crates, so every path
//! is absolute, and each function is `#[inline]` so that only those in use are compiled.

#[doc(hidden)]
#[macro_export]
macro_rules! __shape {
    (CATALOG[$name:literal $(, $step:literal)*]) => { super::CATALOG.locate($name, &[$($step),*]) };
    ($entry:ident[$($step:literal),*]) => { super::$entry.locate(&[$($step),*]) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __serde {
    ($name:ident, $shape:expr) => {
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
                $shape.describe()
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

#[doc(hidden)]
#[macro_export]
macro_rules! __fields {
    ($name:ident, $shape:expr, $($field:ident)*) => {
        impl $crate::__private::v1::Value for $name {
            #[inline]
            fn decode(cursor: $crate::__private::v1::Cursor<'_>) -> Self {
                let fields = &mut cursor.fields();
                Self { $($field: fields.take(),)* }
            }

            #[inline]
            fn encode(&self, shape: $crate::__private::v1::Shape) -> $crate::__private::v1::Encoded<'_> {
                shape.encode_record(&[$(&self.$field),*])
            }
        }

        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $shape.debug_record(formatter, &[::core::stringify!($name) $(, ::core::stringify!($field))*], &[$(&self.$field),*])
            }
        }

        $crate::__serde!($name, $shape);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __request {
    ($name:ident, $entry:ident, [$($field:ident),*] $(, $others:ident)? $(; $catalog:literal, $operation:literal, served as $served_as:tt)?) => {
        $crate::__fields!($name, $entry.locate(&[]), $($field)* $($others)?);

        impl $crate::Request for $name {
            $(const __INPUT_OF: ::core::option::Option<$crate::__private::v1::InputOf> =
                ::core::option::Option::Some($crate::__private::v1::InputOf {
                    catalog: $catalog,
                    operation: $operation,
                    served_as: &$served_as,
                });)?

            #[inline]
            fn operation() -> $crate::Operation {
                $entry.operation()
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    ($name:ident, $root:ident $steps:tt, [$($field:ident),*] $(, $others:ident)?) => {
        $crate::__fields!($name, $crate::__shape!($root $steps), $($field)* $($others)?);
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
            fn encode(&self, shape: $crate::__private::v1::Shape) -> $crate::__private::v1::Encoded<'_> {
                $crate::__private::v1::Encoded::Text(shape.choice(*self as usize))
            }
        }

        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__shape!($root $steps).debug_tuple(formatter, [$(::core::stringify!($variant)),*][*self as usize], &[])
            }
        }

        /// The value as the catalog spells it.
        impl ::core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                formatter.pad(&$crate::__shape!($root $steps).choice(*self as usize))
            }
        }

        $crate::__serde!($name, $crate::__shape!($root $steps));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __union {
    ($name:ident, $root:ident $steps:tt, [$($index:literal: $variant:ident $(($value:ident))?),*]) => {
        impl $crate::__private::v1::Value for $name {
            #[inline]
            fn decode(cursor: $crate::__private::v1::Cursor<'_>) -> Self {
                let (index, cursor) = cursor.branch();
                match index {
                    $($index => Self::$variant $(({ let $value = $crate::__private::v1::Value::decode(cursor); $value }))?,)*
                    _ => cursor.past_the_branches(),
                }
            }

            #[inline]
            fn encode(&self, shape: $crate::__private::v1::Shape) -> $crate::__private::v1::Encoded<'_> {
                match self {
                    $(Self::$variant $(($value))? => shape.branch($index).encode_variant(&[$($value)?]),)*
                }
            }
        }

        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let shape = $crate::__shape!($root $steps);
                match self {
                    $(Self::$variant $(($value))? => shape.branch($index).debug_tuple(formatter, ::core::stringify!($variant), &[$($value)?]),)*
                }
            }
        }

        $crate::__serde!($name, $crate::__shape!($root $steps));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __newtype {
    ($name:ident, $root:ident $steps:tt) => {
        impl $crate::__private::v1::Value for $name {
            #[inline]
            fn decode(cursor: $crate::__private::v1::Cursor<'_>) -> Self {
                Self($crate::__private::v1::Value::decode(cursor))
            }

            #[inline]
            fn encode(&self, shape: $crate::__private::v1::Shape) -> $crate::__private::v1::Encoded<'_> {
                $crate::__private::v1::Value::encode(&self.0, shape)
            }
        }

        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__shape!($root $steps).debug_tuple(formatter, ::core::stringify!($name), &[&self.0])
            }
        }

        $crate::__serde!($name, $crate::__shape!($root $steps));
    };
}

/// Only a generated file without a version calls this.
#[doc(hidden)]
#[macro_export]
macro_rules! __unstamped {
    ($($ignored:tt)*) => {
        $crate::__private::v1::generated_by!("0.1.0");
    };
}
