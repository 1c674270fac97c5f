//! Flags whose values are the variants of an enum that knows nothing of the command line.

use std::fmt::Display;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::{EnumMessage, VariantArray};

/// A variant's name is the flag's value, and its doc comment the help.
pub fn choices<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + EnumMessage + Display + Copy + Send + Sync,
{
    let possible = |variant: &T| {
        let value = PossibleValue::new(variant.to_string());
        match variant.get_documentation() {
            Some(help) => value.help(help.trim()),
            None => value,
        }
    };
    let named = |name: String| {
        T::VARIANTS
            .iter()
            .copied()
            .find(|variant| variant.to_string() == name)
            .ok_or("unknown")
    };
    PossibleValuesParser::new(T::VARIANTS.iter().map(possible)).try_map(named)
}
