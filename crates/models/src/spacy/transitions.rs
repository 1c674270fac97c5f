//! spaCy's arc-eager transition system, which can mend its own arcs and finds sentence boundaries
//! as it goes, and the undoing of the pseudo-projective labels (Nivre and Nilsson 2005) that it is
//! trained on.

use std::collections::VecDeque;

use serde::Deserialize;

/// The pipeline's files know a move by its number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Move {
    #[serde(rename = "0")]
    Shift,
    #[serde(rename = "1")]
    Reduce,
    #[serde(rename = "2")]
    Left,
    #[serde(rename = "3")]
    Right,
    #[serde(rename = "4")]
    Break,
}

impl Move {
    pub const ALL: [Move; 5] = [
        Move::Shift,
        Move::Reduce,
        Move::Left,
        Move::Right,
        Move::Break,
    ];
}

/// A token's head in its sentence, and the relation to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link<'a> {
    pub head: Option<usize>,
    pub label: &'a str,
}

/// How many tokens the network looks at to choose a move.
pub const CONTEXT: usize = 8;

#[derive(Clone, Default)]
struct Node<'a> {
    head: Option<usize>,
    label: &'a str,
    leftmost_child: Option<usize>,
    rightmost_child: Option<usize>,
    /// The head's rightmost child before this one, which is that again if this one gets a new head.
    elder_sibling: Option<usize>,
    /// It went back to the buffer, and may not be shifted until it gains a child.
    returned: bool,
    starts_sentence: bool,
}

pub struct State<'a> {
    nodes: Vec<Node<'a>>,
    stack: Vec<usize>,
    /// The next token is the last.
    buffer: Vec<usize>,
}

fn from_top(tokens: &[usize], depth: usize) -> Option<usize> {
    tokens.iter().nth_back(depth).copied()
}

impl<'a> State<'a> {
    pub fn new(tokens: usize) -> Self {
        State {
            nodes: vec![Node::default(); tokens],
            stack: Vec::new(),
            buffer: (0..tokens).rev().collect(),
        }
    }

    pub fn is_final(&self) -> bool {
        self.stack.is_empty() && self.buffer.is_empty()
    }

    pub fn context(&self) -> [Option<usize>; CONTEXT] {
        let next = from_top(&self.buffer, 0);
        let top = from_top(&self.stack, 0);
        [
            next,
            from_top(&self.buffer, 1),
            top,
            from_top(&self.stack, 1),
            from_top(&self.stack, 2),
            next.and_then(|next| self.nodes[next].leftmost_child),
            top.and_then(|top| self.nodes[top].leftmost_child),
            top.and_then(|top| self.nodes[top].rightmost_child),
        ]
    }

    /// Until the state is final, it allows `Shift` or `Reduce`.
    pub fn allows(&self, step: Move) -> bool {
        let joinable = self
            .buffer
            .last()
            .map(|&next| &self.nodes[next])
            .filter(|next| !next.starts_sentence);
        match step {
            Move::Shift => {
                self.stack.is_empty()
                    || self.buffer.len() > 1 && joinable.is_some_and(|next| !next.returned)
            }
            Move::Reduce => !self.stack.is_empty(),
            Move::Left | Move::Right => !self.stack.is_empty() && joinable.is_some(),
            Move::Break => {
                matches!(self.buffer[..], [.., after, next] if after == next + 1 && !self.nodes[after].starts_sentence)
            }
        }
    }

    /// Makes a move that the state allows.
    pub fn apply(&mut self, step: Move, label: &'a str) {
        match (step, from_top(&self.stack, 0), from_top(&self.buffer, 0)) {
            (Move::Shift, ..) => self.stack.extend(self.buffer.pop()),
            (Move::Reduce, Some(top), _) => {
                self.stack.pop();
                if self.nodes[top].head.is_none() && !self.stack.is_empty() {
                    self.nodes[top].returned = true;
                    self.buffer.push(top);
                }
            }
            (Move::Left, Some(top), Some(next)) => {
                if let Some(former) = self.nodes[top].head.replace(next) {
                    self.nodes[former].rightmost_child = self.nodes[top].elder_sibling;
                }
                self.nodes[top].label = label;
                self.nodes[next].leftmost_child = Some(top);
                self.nodes[next].returned = false;
                self.stack.pop();
            }
            (Move::Right, Some(top), Some(next)) => {
                self.nodes[next].head = Some(top);
                self.nodes[next].label = label;
                self.nodes[next].elder_sibling = self.nodes[top].rightmost_child.replace(next);
                self.stack.extend(self.buffer.pop());
            }
            (Move::Break, _, Some(next)) => self.nodes[next + 1].starts_sentence = true,
            _ => unreachable!("{step:?} is not allowed"),
        }
    }

    /// The trees of a final state, in order. They are projective, so each covers the tokens up to
    /// the next.
    pub fn sentences(&self) -> Vec<Vec<Link<'a>>> {
        let roots = (0..self.nodes.len()).filter(|&token| self.nodes[token].head.is_none());
        let left_edge = |root| {
            std::iter::successors(Some(root), |&token: &usize| {
                self.nodes[token].leftmost_child
            })
            .last()
        };
        let bounds: Vec<usize> = roots
            .filter_map(left_edge)
            .chain([self.nodes.len()])
            .collect();
        let sentence = |&[start, end]: &[usize; 2]| {
            let link = |node: &Node<'a>| match node.head {
                Some(head) => Link {
                    head: Some(head - start),
                    label: node.label,
                },
                None => Link {
                    head: None,
                    label: "ROOT",
                },
            };
            deprojectivise(self.nodes[start..end].iter().map(link).collect())
        };
        bounds.array_windows().map(sentence).collect()
    }
}

/// A label `a||b` marks an arc `a` that was lifted from a head labelled `b`. It moves down to the
/// first such token below its present head, breadth first, and stays if there is none.
fn deprojectivise(mut links: Vec<Link>) -> Vec<Link> {
    if !links.iter().any(|link| link.label.contains('|')) {
        return links;
    }
    let mut children = vec![Vec::new(); links.len()];
    for (token, link) in links.iter().enumerate() {
        if let Some(head) = link.head {
            children[head].push(token);
        }
    }
    for token in 0..links.len() {
        let (Some(head), Some((label, wanted))) =
            (links[token].head, links[token].label.split_once("||"))
        else {
            continue;
        };
        children[head].retain(|&child| child != token);
        let mut queue = VecDeque::from(children[head].clone());
        let mut below = std::iter::from_fn(|| {
            queue
                .pop_front()
                .inspect(|&next| queue.extend(&children[next]))
        });
        let head = below
            .find(|&candidate| links[candidate].label == wanted)
            .unwrap_or(head);
        let place = children[head].partition_point(|&child| child < token);
        children[head].insert(place, token);
        links[token] = Link {
            head: Some(head),
            label,
        };
    }
    links
}

#[cfg(test)]
mod tests {
    use super::{Move::*, *};

    fn heads(tokens: usize, moves: &[Move]) -> Vec<Vec<Option<usize>>> {
        let mut state = State::new(tokens);
        for &step in moves {
            assert!(state.allows(step), "{step:?}");
            state.apply(step, "dep");
        }
        assert!(state.is_final());
        state
            .sentences()
            .iter()
            .map(|links| links.iter().map(|link| link.head).collect())
            .collect()
    }

    #[test]
    fn a_break_starts_a_sentence_with_its_own_indices() {
        let moves = [
            Shift, Break, Right, Reduce, Reduce, Shift, Left, Shift, Reduce,
        ];
        assert_eq!(heads(4, &moves), [[None, Some(0)], [Some(1), None]]);
    }

    #[test]
    fn a_left_arc_replaces_an_earlier_head() {
        assert_eq!(
            heads(3, &[Shift, Right, Left, Right, Reduce, Reduce]),
            [[None, Some(2), Some(0)]]
        );
    }

    #[test]
    fn any_allowed_moves_end_in_linear_time_with_one_tree_a_sentence() {
        for seed in 0..500u64 {
            let mut state = State::new(30);
            let mut steps = 0u64;
            while !state.is_final() {
                let allowed: Vec<_> = Move::ALL.into_iter().filter(|&m| state.allows(m)).collect();
                let draw =
                    xxhash_rust::xxh3::xxh3_64_with_seed(&steps.to_le_bytes(), seed) as usize;
                state.apply(
                    allowed[draw % allowed.len()],
                    ["a", "b", "a||b"][(draw >> 16) % 3],
                );
                steps += 1;
                assert!(steps <= 7 * 30);
            }
            let sentences = state.sentences();
            assert_eq!(sentences.iter().map(Vec::len).sum::<usize>(), 30);
            for links in sentences {
                assert_eq!(links.iter().filter(|link| link.head.is_none()).count(), 1);
                let climb = |token| {
                    std::iter::successors(Some(token), |&at: &usize| links[at].head)
                        .nth(links.len())
                };
                assert!(
                    (0..links.len()).all(|token| climb(token).is_none()),
                    "a cycle at seed {seed}"
                );
            }
        }
    }

    #[test]
    fn a_lifted_arc_returns_to_the_head_that_its_label_names() {
        let link = |head, label| Link { head, label };
        let lifted = vec![
            link(Some(1), "nsubj"),
            link(None, "ROOT"),
            link(Some(1), "relcl||nsubj"),
            link(Some(1), "a||b"),
        ];
        assert_eq!(
            deprojectivise(lifted)[2..],
            [link(Some(0), "relcl"), link(Some(1), "a")]
        );
    }
}
