//! Finds the arcs of a line greedily (spaCy's `TransitionBasedParser`): a small network scores the
//! moves from the eight tokens in a state's context, and the best allowed move is made.

use std::collections::BTreeMap;

use serde::Deserialize;
use termsift_input::error::Result;

use super::{
    arrays::Model,
    folder::{Decoded, Folder, ensure},
    layers::{Linear, add, best},
    transitions::{CONTEXT, Link, Move, State},
};

pub struct ArcFinder {
    /// The move and the label of each class.
    classes: Vec<(Move, String)>,
    narrow: Linear,
    /// What a token adds to the hidden layer from each place in the context. It is computed once
    /// for a token, and not once for each state that looks at it.
    shares: Linear,
    /// The same for a place that is empty.
    empty_shares: Vec<f32>,
    hidden_bias: Vec<f32>,
    pieces: usize,
    scores: Linear,
}

impl ArcFinder {
    pub fn load(folder: &Folder, width: usize) -> Result<Self> {
        let classes = folder.read("parser/moves", decode_classes)?;
        folder.read("parser/model", |bytes| {
            let model: Model = rmp_serde::from_slice(bytes)?;
            let [weights, bias, empty] =
                ["W", "b", "pad"].map(|name| model.param("precomputable_affine", 0, name));
            let weights = weights?;
            let bias = bias?;
            let empty = empty?;
            let [hidden, pieces] = bias.sides()?;
            let scores = Linear::load(&model, "linear", 0, hidden)?;
            let narrow = Linear::load(&model, "linear", 1, width)?;
            let shares = Linear::new(
                narrow.outputs,
                &weights.values,
                vec![0.0; CONTEXT * hidden * pieces],
            )?;
            let fits = empty.values.len() == shares.outputs && scores.outputs == classes.len();
            ensure(fits, "the model does not fit the list of moves")?;
            Ok(ArcFinder {
                classes,
                narrow,
                shares,
                empty_shares: empty.values,
                hidden_bias: bias.values,
                pieces,
                scores,
            })
        })
    }

    /// The sentences of each line, given the encoder's rows for all their tokens and each line's
    /// number of tokens, which is never zero.
    pub fn find(
        &self,
        encoded: &[f32],
        lengths: impl Iterator<Item = usize>,
    ) -> Vec<Vec<Vec<Link<'_>>>> {
        // Shares take 4 KB a token, so a line is parsed as soon as it has them all, while they are
        // in the cache.
        let mut lengths = lengths.peekable();
        let mut shares = Vec::new();
        let mut lines = Vec::new();
        self.shares.for_each(
            self.narrow.apply(encoded).chunks_exact(self.narrow.outputs),
            |row| {
                shares.extend_from_slice(row);
                if let Some(tokens) = lengths.next_if_eq(&(shares.len() / row.len())) {
                    lines.push(self.find_in_line(&shares, tokens));
                    shares.clear();
                }
            },
        );
        lines
    }

    fn find_in_line(&self, shares: &[f32], tokens: usize) -> Vec<Vec<Link<'_>>> {
        let mut state = State::new(tokens);
        let mut sums = self.hidden_bias.clone();
        let mut hidden = vec![0.0; self.scores.inputs];
        let mut scores = vec![0.0; self.scores.outputs];
        while !state.is_final() {
            let allowed = Move::ALL.map(|step| state.allows(step));
            if allowed == Move::ALL.map(|step| step == Move::Reduce) {
                state.apply(Move::Reduce, "");
                continue;
            }
            sums.copy_from_slice(&self.hidden_bias);
            for (place, token) in state.context().into_iter().enumerate() {
                let row = token.map_or(&self.empty_shares[..], |token| {
                    &shares[token * self.shares.outputs..]
                });
                add(&mut sums, &row[place * self.hidden_bias.len()..]);
            }
            for (unit, pieces) in hidden.iter_mut().zip(sums.chunks_exact(self.pieces)) {
                *unit = pieces.iter().copied().fold(f32::MIN, f32::max);
            }
            self.scores.apply_one(&hidden, &mut scores);
            let choices = scores
                .iter()
                .enumerate()
                .filter(|&(class, _)| allowed[self.classes[class].0 as usize]);
            let (step, label) = &self.classes[best(choices)];
            state.apply(*step, label);
        }
        state.sentences()
    }
}

/// Classes are numbered by move, then by falling frequency in training, then by falling label.
fn decode_classes(bytes: &[u8]) -> Decoded<Vec<(Move, String)>> {
    #[derive(Deserialize)]
    struct File {
        moves: String,
    }

    let File { moves } = rmp_serde::from_slice(bytes)?;
    let frequencies: BTreeMap<Move, BTreeMap<String, u64>> = serde_json::from_str(&moves)?;
    let complete = Move::ALL.iter().all(|step| {
        frequencies
            .get(step)
            .is_some_and(|labels| !labels.is_empty())
    });
    ensure(complete, "a kind of move is missing")?;
    let mut classes = Vec::new();
    for (step, labels) in frequencies {
        let mut labels: Vec<_> = labels
            .into_iter()
            .map(|(label, frequency)| (frequency, label))
            .collect();
        labels.sort();
        classes.extend(labels.into_iter().rev().map(|(_, label)| (step, label)));
    }
    Ok(classes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(moves: &str) -> Decoded<Vec<(Move, String)>> {
        decode_classes(&rmp_serde::to_vec(&BTreeMap::from([("moves", moves)])).unwrap())
    }

    #[test]
    fn classes_are_ordered_by_move_then_frequency_then_label() {
        let classes =
            decode(r#"{"4":{"ROOT":1},"0":{"":1},"1":{"":1},"2":{"a":2,"b":2,"c":9},"3":{"d":1}}"#)
                .unwrap();
        assert_eq!(
            classes.iter().map(|(_, label)| label).collect::<Vec<_>>(),
            ["", "", "c", "b", "a", "d", "ROOT"]
        );
    }

    #[test]
    fn a_system_that_could_get_stuck_is_refused() {
        assert!(decode(r#"{"0":{"":1},"1":{},"2":{"a":1},"3":{"a":1},"4":{"ROOT":1}}"#).is_err());
    }
}
