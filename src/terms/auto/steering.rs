//! What tells `auto` which field is wanted: seeds, known terms and a log.

use super::searches::Log;
use crate::rank::Settings;

pub struct Steering<'a> {
    /// How surely each text belongs to the field, if clicks have told.
    pub weights: Option<&'a [f32]>,
    pub log: Option<Log<'a>>,
    pub seeds: &'a [String],
    pub negative_seeds: &'a [String],
    /// Known terms.
    pub dictionary: &'a [String],
    pub min_frequency: Option<u32>,
    pub solving: Settings,
}
