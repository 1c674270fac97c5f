//! What tells `auto` which field is wanted: seeds, known terms and a log.

use termsift_querylog::ranking::QueryRanking;
use termsift_rank::Settings;

pub struct Steering<'a> {
    /// How surely each text belongs to the field, if clicks have told.
    pub weights: Option<&'a [f32]>,
    pub log: Option<&'a QueryRanking>,
    pub seeds: &'a [String],
    pub negative_seeds: &'a [String],
    /// Known terms.
    pub dictionary: &'a [String],
    pub min_frequency: Option<u32>,
    pub solving: Settings,
}
