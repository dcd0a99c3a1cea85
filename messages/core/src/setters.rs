//! The macro that writes builder methods.

/// Gives a struct a method for each of these fields that sets it.
#[macro_export]
#[doc(hidden)]
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $given:ty $(=> $wrap:expr)?;)*) => {$(
        $(#[$doc])*
        pub fn $field(mut self, $field: $given) -> Self {
            $(let $field = $wrap($field);)?
            self.$field = $field;
            self
        }
    )*};
}
