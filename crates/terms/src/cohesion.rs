//! The candidates of the manifold method: words, and windows of two to four words that hold
//! together. Windows mend terms that the segmenter breaks, such as 双条杉天牛.

use serde::{Deserialize, Serialize};
use termsift_input::{error::Result, progress::Progress};
use termsift_language::{language::Language, segment::Class};

use super::{
    candidates::Candidates,
    tokens::Tokens,
    windows::{Window, WindowRules, Windows},
};

const MAX_WORDS: usize = 4;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Cohesion {
    /// As published: eMI over the mean eMI of that length, from which γ cancels
    Nemi,
    /// The same with the window's count raised to γ, which holds back rare windows
    PmiGamma,
}

/// When the words of a window hold together.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CohesionRule {
    pub cohesion: Cohesion,
    pub gamma: f64,
    /// The cohesion, relative to the mean, that a window must exceed.
    pub min_cohesion: f64,
}

impl Default for CohesionRule {
    fn default() -> Self {
        Self {
            cohesion: Cohesion::Nemi,
            gamma: 2.0,
            min_cohesion: 1.0,
        }
    }
}

pub struct Settings {
    pub rule: CohesionRule,
    pub min_frequency: u32,
    pub language: Language,
}

pub fn candidates(tokens: &Tokens, settings: &Settings, progress: &Progress) -> Result<Candidates> {
    // The published method has no notion of 3.5% or 19-9 as words; English needs its hyphens.
    let is_word = |(word, class): (&str, &Class)| {
        class.is_word()
            && (settings.language.pack().is_spaced || word.chars().all(char::is_alphanumeric))
    };
    let words: Vec<bool> = tokens
        .words
        .strings()
        .iter()
        .zip(&tokens.classes)
        .map(is_word)
        .collect();
    let rules = WindowRules {
        max_length: MAX_WORDS as u32,
        min_count: settings.min_frequency,
        may_hold: &words,
        may_start: &words,
        is_enough: &[],
    };
    let windows = Windows::find(tokens, &rules, progress)?;

    let counts = tokens.word_counts();
    let total: f64 = counts
        .iter()
        .zip(&words)
        .filter(|(_, is_word)| **is_word)
        .map(|(&count, _)| f64::from(count))
        .sum();
    let log_shares: Vec<f64> = counts
        .iter()
        .map(|&count| (f64::from(count) / total).ln())
        .collect();
    let power = if settings.rule.cohesion == Cohesion::PmiGamma {
        settings.rule.gamma
    } else {
        1.0
    };
    // eMI(C) = log(p(C) / Π p(ci)) / sqrt(|C|^γ)
    let emi = |window: &Window| {
        let apart: f64 = tokens
            .of(windows.sample(*window))
            .iter()
            .map(|token| log_shares[token.word as usize])
            .sum();
        (power * f64::from(window.count).ln() - total.ln() - apart)
            / f64::from(window.length).powf(settings.rule.gamma / 2.0)
    };
    let emi: Vec<f64> = windows.all.iter().map(emi).collect();
    let mut sums = [(0.0, 0.0); MAX_WORDS + 1];
    for (window, emi) in windows.all.iter().zip(&emi) {
        let (sum, count) = &mut sums[window.length as usize];
        (*sum, *count) = (*sum + emi, *count + 1.0);
    }
    let holds_together = |&(window, &emi): &(&Window, &f64)| match sums[window.length as usize] {
        _ if window.length == 1 => tokens
            .word(tokens.of(windows.sample(*window))[0].word)
            .chars()
            .nth(1)
            .is_some(),
        (sum, count) => emi / (sum / count) > settings.rule.min_cohesion,
    };
    let kept: Vec<Window> = windows
        .all
        .iter()
        .zip(&emi)
        .filter(holds_together)
        .map(|(&window, _)| window)
        .collect();
    Ok(Candidates::from_windows(tokens, &windows, &kept))
}
