//! The one view of a term from which every export format is written.

use hashbrown::HashSet;
use termsift_language::fold::one_line;
use termsift_terms::term::Term;

use super::decision::Verdict;

pub struct Entry<'a> {
    pub term: &'a String,
    pub variants: &'a [String],
    pub status: Verdict,
    pub note: &'a str,
    /// The evidence, which a glossary does not keep.
    pub mined: Option<&'a Term>,
}

impl<'a> Entry<'a> {
    pub fn forms(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        [self.term].into_iter().chain(self.variants)
    }

    /// The forms that differ in more than case.
    pub fn labels(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        let mut seen = HashSet::new();
        self.forms()
            .filter(move |form| seen.insert(form.to_lowercase()))
    }

    /// A sentence that has the term, and where it is from.
    pub fn context(&self) -> Option<(String, String)> {
        let context = self.mined?.contexts.first()?;
        Some((
            one_line(&format!(
                "{}{}{}",
                context.before, context.text, context.after
            )),
            one_line(&context.source),
        ))
    }
}
