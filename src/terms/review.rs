//! Learning from review: a reviewer's decisions on some of a ranking's terms reorder the rest.

/// What is needed of each term of a ranking.
pub struct Reviewed<'a> {
    /// The folded term.
    pub key: &'a str,
    pub profile: &'a [u8],
    /// Whether it was accepted, if it has been decided.
    pub accepted: Option<bool>,
}

/// The places of the undecided terms in their new order, given a ranking in its own order. A term moves up or down
/// with the decided terms that end as it does.
pub fn rerank(terms: &[Reviewed]) -> Vec<usize> {
    let mut votes = hashbrown::HashMap::<Option<char>, f32>::new();
    for term in terms {
        *votes.entry(term.key.chars().last()).or_default() +=
            term.accepted.map_or(0.0, |accepted| if accepted { 0.2 } else { -0.2 });
    }
    let score = |place: usize| votes[&terms[place].key.chars().last()].tanh() - (place as f32 + 50.0).ln();
    let mut order: Vec<usize> = (0..terms.len()).filter(|&place| terms[place].accepted.is_none()).collect();
    order.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
    order
}
