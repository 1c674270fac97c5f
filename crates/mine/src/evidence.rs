//! The evidence for a ranked term: how it is written, where it occurs, and which queries led to it.
//! Nothing is shown of a query that too few users typed.

use termsift_language::{
    fold::{fold, fold_term},
    segment::contains_whole,
};
use termsift_querylog::ranking::DomainQuery;
use termsift_terms::{
    Scored,
    forms::{Forms, of_one_word},
    term::{Context, Term, contexts},
    tokens::Span,
};

use super::material::{Material, Origin};

const QUERIES_PER_TERM: usize = 5;
/// The queries are taken from this many of a term's best documents.
const DOCUMENTS_WITH_QUERIES: usize = 10;

pub struct Evidence<'a> {
    scored: &'a Scored,
    material: &'a Material,
    queries: &'a [DomainQuery],
    min_users: u32,
    people: Vec<u32>,
}

impl<'a> Evidence<'a> {
    pub fn new(
        scored: &'a Scored,
        material: &'a Material,
        queries: &'a [DomainQuery],
        min_users: u32,
    ) -> Self {
        // Only a method that counts searches weighs a query by its people.
        let people = if scored.searches.is_some() {
            material.people(queries)
        } else {
            Vec::new()
        };
        Self {
            scored,
            material,
            queries,
            min_users,
            people,
        }
    }

    pub fn term(&self, candidate: usize, place: usize, score: f32) -> Term {
        let scored = self.scored;
        let (spans, mut forms) = self.entry(candidate);
        let documents: Vec<&[Span]> = spans
            .chunk_by(|&a, &b| scored.tokens.document(a) == scored.tokens.document(b))
            .collect();
        let shown = self.strongest_shown(&documents);
        let parts = scored
            .parts
            .iter()
            .map(|(name, values)| (name.to_string(), values[candidate]));
        let profile = scored
            .profiles
            .as_ref()
            .map(|profiles| profiles.get(candidate).into());
        Term {
            rank: place as u32 + 1,
            term: forms.right.remove(0),
            score,
            frequency: spans.len() as u32,
            pages: documents.len() as u32,
            searches: scored.searches.as_ref().map(|searches| searches[candidate]),
            parts: parts.collect(),
            variants: forms.right,
            misspellings: forms.wrong,
            contexts: self.contexts(&shown),
            profile: profile.unwrap_or_default(),
            queries: self.leading_queries(&shown, candidate),
        }
    }

    /// The occurrences and written forms of a candidate, with those of the candidates that were
    /// merged into it.
    fn entry(&self, candidate: usize) -> (Vec<Span>, Forms) {
        let merged = &self.scored.merged;
        let from = merged.partition_point(|pair| pair.0 < candidate);
        let variants = merged[from..]
            .iter()
            .take_while(|pair| pair.0 == candidate)
            .map(|pair| pair.1);
        let mut spans = Vec::new();
        let mut forms = Forms::default();
        for member in [candidate].into_iter().chain(variants) {
            let own = self.occurrences(member);
            let Forms { right, wrong } = self.forms(&own, member);
            forms.right.extend(right);
            forms.wrong.extend(wrong);
            spans.extend(own);
        }
        spans.sort_unstable();
        (spans, forms)
    }

    /// Of a term's occurrences in each document, those that may be shown, strongest first.
    fn strongest_shown<'s>(&self, documents: &[&'s [Span]]) -> Vec<&'s [Span]> {
        let mut shown = documents.to_vec();
        shown.retain(|spans| self.is_shown(spans[0]));
        shown.sort_by(|a, b| self.strength(b).total_cmp(&self.strength(a)));
        shown
    }

    fn origin(&self, span: Span) -> &Origin {
        &self.material.origins[self.scored.tokens.document(span)]
    }

    /// The queries that led to an occurrence's document and may be shown, by their places.
    fn shown_queries(&self, span: Span) -> impl Iterator<Item = u32> {
        self.origin(span)
            .queries
            .iter()
            .copied()
            .filter(|&place| self.queries[place as usize].may_show(self.min_users))
    }

    fn is_shown(&self, span: Span) -> bool {
        !self.origin(span).is_query() || self.shown_queries(span).next().is_some()
    }

    /// How much a document says about a term, given its occurrences there.
    fn strength(&self, spans: &[Span]) -> f32 {
        let tokens = &self.scored.tokens;
        let people = self
            .people
            .get(tokens.document(spans[0]))
            .map_or(1, |&people| people.max(1));
        let is_right = !tokens.is_misspelt(spans[0]);
        self.origin(spans[0]).weight * spans.len() as f32 * people as f32 * f32::from(is_right)
    }

    fn occurrences(&self, candidate: usize) -> Vec<Span> {
        let all = self.scored.candidates.spans(candidate);
        let own = of_one_word(all, &self.scored.tokens, &self.material.documents);
        let any_shown = |spans: &[Span]| spans.iter().any(|&span| self.is_shown(span));
        let any_right = |spans: &[Span]| {
            spans
                .iter()
                .any(|&span| !self.scored.tokens.is_misspelt(span))
        };
        // Of two words that were counted as one, neither a private one nor a misspelt one must be
        // chosen.
        if own.len() < all.len() && ((!any_shown(&own) && any_shown(all)) || !any_right(&own)) {
            return all
                .iter()
                .copied()
                .filter(|span| own.binary_search(span).is_err())
                .collect();
        }
        own
    }

    fn forms(&self, spans: &[Span], candidate: usize) -> Forms {
        let Scored {
            tokens,
            candidates,
            scores,
            floor,
            ..
        } = self.scored;
        let of = |spans: &[Span]| Forms::of(spans, tokens, &self.material.documents, &self.people);
        let public: Vec<Span> = spans
            .iter()
            .copied()
            .filter(|&span| self.is_shown(span))
            .collect();
        let mut forms = of(&public);
        // One person's spelling stays with that person, unless the term has no other.
        if forms.right.is_empty() {
            forms.right.extend(of(spans).right.into_iter().take(1));
        }
        // Decisions and search engines ignore case, so `aids` is not listed under `aid` where
        // `AIDS` is a term.
        let is_another_entry = |form: &String| {
            candidates
                .find(&fold_term(form))
                .is_some_and(|other| other != candidate && scores[other] as f32 > *floor)
        };
        if forms.right.iter().all(is_another_entry) {
            forms.right.truncate(1);
        } else {
            forms.right.retain(|form| !is_another_entry(form));
        }
        forms
    }

    /// The first occurrence of each document is preferred to the second of any.
    fn contexts(&self, documents: &[&[Span]]) -> Vec<Context> {
        let firsts = documents.iter().map(|spans| spans[0]);
        let others = documents
            .iter()
            .flat_map(|spans| spans[1..].iter().copied());
        let found = contexts(
            firsts.chain(others),
            &self.scored.tokens,
            &self.material.documents,
        );
        let with_query = |(span, context)| {
            let query = self
                .shown_queries(span)
                .next()
                .map(|place| self.queries[place as usize].query.clone());
            Context { query, ..context }
        };
        found.into_iter().map(with_query).collect()
    }

    /// Those that hold the term come first.
    fn leading_queries(&self, documents: &[&[Span]], candidate: usize) -> Vec<String> {
        let best = documents.iter().take(DOCUMENTS_WITH_QUERIES);
        let mut places: Vec<u32> = best
            .flat_map(|spans| self.shown_queries(spans[0]))
            .collect();
        places.sort_unstable();
        places.dedup();
        let query = |place: u32| &self.queries[place as usize].query;
        let key = self.scored.candidates.keys.get(candidate);
        places.sort_by_cached_key(|&place| !contains_whole(&fold(query(place)), key));
        places
            .into_iter()
            .take(QUERIES_PER_TERM)
            .map(|place| query(place).clone())
            .collect()
    }
}
