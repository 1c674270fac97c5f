use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use sprs::TriMatI;
use termsift_input::progress::Progress;

use super::{
    side::{FEW, LONG, RUN},
    *,
};

const ITEMS: usize = 12;
type Dense = Vec<Vec<f64>>;

fn dense(edges: &[(usize, usize, u8)]) -> Dense {
    let mut counts = vec![vec![0.0; 10]; ITEMS];
    edges
        .iter()
        .for_each(|&(item, feature, count)| counts[item][feature] += f64::from(count));
    counts
}

fn sparse(edges: &[(usize, usize, u8)]) -> Links {
    let mut triplets = TriMatI::new((10, ITEMS));
    edges
        .iter()
        .for_each(|&(item, feature, count)| triplets.add_triplet(feature, item, f32::from(count)));
    triplets.to_csr()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The paper's formulas, with nothing factored: every iterate of f ← αSf + (1 − α)y.
fn published(users: &Dense, urls: &Dense, y: &[f64], alpha: f64) -> Dense {
    let cosine = |a: &[f64], b: &[f64]| {
        if dot(a, b) > 0.0 {
            dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
        } else {
            0.0
        }
    };
    let similarity =
        |i: usize, j: usize| 0.2 * cosine(&users[i], &users[j]) + 0.8 * cosine(&urls[i], &urls[j]);
    let w: Dense = (0..ITEMS)
        .map(|i| {
            (0..ITEMS)
                .map(|j| if i == j { 0.0 } else { similarity(i, j) })
                .collect()
        })
        .collect();
    let degree: Vec<f64> = w.iter().map(|row| row.iter().sum()).collect();
    let s = |i: usize, j: usize| {
        if w[i][j] > 0.0 {
            w[i][j] / (degree[i] * degree[j]).sqrt()
        } else {
            0.0
        }
    };
    let step = |f: &Vec<f64>| {
        Some(
            (0..ITEMS)
                .map(|i| {
                    alpha * (0..ITEMS).map(|j| s(i, j) * f[j]).sum::<f64>() + (1.0 - alpha) * y[i]
                })
                .collect(),
        )
    };
    std::iter::successors(Some(y.to_vec()), step)
        .take(500)
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(64) })]

    #[test]
    fn both_solvers_equal_the_published_formulas(
        users in vec((0..ITEMS, 0..10usize, 1..9u8), 0..25),
        urls in vec((0..ITEMS, 0..10usize, 1..9u8), 0..25),
        seeds in vec(any::<bool>(), ITEMS),
        alpha in 0.1..0.95f64,
    ) {
        let y: Vec<f64> = seeds.into_iter().map(f64::from).collect();
        let iterates = published(&dense(&users), &dense(&urls), &y, alpha);
        let users = sparse(&users);
        let urls = sparse(&urls);
        let side = |links, weight| Side { links, weight, weighting: Weighting::Counts };
        let operator = Operator::new(ITEMS, &[side(&users, 0.2), side(&urls, 0.8)]);
        for solver in [Solver::Cg, Solver::Power] {
            let (scores, trace) = operator.solve(&y, Settings { solver, alpha, tolerance: 1e-9 }, &Progress::default()).unwrap();
            prop_assert!(trace.converged);
            for (score, expected) in scores.iter().zip(&iterates[499]) {
                prop_assert!((score - expected).abs() <= 1e-5 * expected + 1e-9, "{score} is not {expected}");
            }
            if solver == Solver::Power && trace.ssd.len() > 2 {
                let ssd: f64 = iterates[1].iter().zip(&iterates[2]).map(|(a, b)| (a - b).powi(2)).sum();
                prop_assert!((trace.ssd[1] - ssd).abs() <= 1e-4 * ssd + 1e-12);
            }
        }
    }
}

#[test]
fn an_iteration_that_oscillates_stops_and_says_so() {
    let links = sparse(&[(0, 0, 1), (1, 0, 1)]);
    let operator = Operator::new(
        ITEMS,
        &[Side {
            links: &links,
            weight: 1.0,
            weighting: Weighting::Counts,
        }],
    );
    let mut y = [0.0; ITEMS];
    y[0] = 1.0;
    let settings = Settings {
        solver: Solver::Power,
        alpha: 1.0,
        tolerance: 1e-8,
    };
    assert!(
        !operator
            .solve(&y, settings, &Progress::default())
            .unwrap()
            .1
            .converged
    );
}

#[test]
fn ties_are_broken_by_text_and_zeros_are_dropped() {
    let names = ["c", "zero", "b", "a"];
    assert_eq!(
        best(&[0.5, 0.0, 0.5 + 1e-12, 0.1], 0.0, 9, |item| names[item]),
        [(2, 0.5), (0, 0.5), (3, 0.1)]
    );
}

/// Items 0 to 2 share a feature, and item 2 shares another with item 3, which the part lacks.
#[test]
fn a_part_loses_what_flows_to_absent_items() {
    let whole = [(0, 0, 1), (1, 0, 2), (2, 0, 3), (2, 1, 4), (3, 1, 1)];
    let part = [(0, 0, 1), (1, 0, 2), (2, 0, 3)];
    let of_item_2 = |value: f32| {
        (0..ITEMS)
            .map(|item| if item == 2 { value } else { 0.0 })
            .collect::<Vec<_>>()
    };
    let surroundings = Surroundings {
        items: ITEMS as f32,
        sides: vec![Beyond {
            holders: Vec::new(),
            squares: of_item_2(16.0),
        }],
        degrees: of_item_2(0.8),
        is_sampled: vec![false; ITEMS],
        sample_mass: 1.0,
    };
    let whole = sparse(&whole);
    let part = sparse(&part);
    let side = |links| {
        [Side {
            links,
            weight: 1.0,
            weighting: Weighting::Counts,
        }]
    };
    let mut y = [0.0; ITEMS];
    y[0] = 1.0;
    // The first step of the iteration has not yet been to item 3 and back.
    let first_step = |operator: Operator| {
        let settings = Settings {
            solver: Solver::Power,
            alpha: 0.9,
            tolerance: 1e9,
        };
        operator
            .solve(&y, settings, &Progress::default())
            .unwrap()
            .0
    };
    let exact = first_step(Operator::new(ITEMS, &side(&whole)));
    let ours = first_step(surroundings.operator(&side(&part)));
    assert!(
        exact[2] > 0.0 && (0..3).all(|item| (exact[item] - ours[item]).abs() < 1e-6),
        "{exact:?} {ours:?}"
    );
}

/// One side of a large graph, with each item's vector scaled to a length of 1.
struct UnitVectors {
    by_item: Vec<Vec<(usize, f64)>>,
    by_feature: Vec<Vec<(usize, f64)>>,
}

impl UnitVectors {
    fn new(side: &Side) -> Self {
        let items = side.links.cols();
        let mut by_item = vec![Vec::new(); items];
        for (feature, holders) in side.links.outer_iterator().enumerate() {
            let rarity = (items as f64 / holders.nnz() as f64).ln_1p();
            for (item, &count) in holders.iter() {
                let weight = match side.weighting {
                    Weighting::Counts => f64::from(count),
                    Weighting::LogIdf => f64::from(count).ln_1p() * rarity,
                };
                by_item[item].push((feature, weight));
            }
        }
        let mut by_feature = vec![Vec::new(); side.links.rows()];
        for (item, vector) in by_item.iter_mut().enumerate() {
            let length = vector
                .iter()
                .map(|(_, weight)| weight * weight)
                .sum::<f64>()
                .sqrt();
            for (feature, weight) in vector {
                *weight /= length;
                by_feature[*feature].push((item, *weight));
            }
        }
        Self {
            by_item,
            by_feature,
        }
    }
}

/// One dense row of W: the weighted cosines of an item with every other.
fn similarities(item: usize, sides: &[(f64, UnitVectors)]) -> Vec<f64> {
    let mut row = vec![0.0; LARGE];
    for (side_weight, vectors) in sides {
        for &(feature, own) in &vectors.by_item[item] {
            for &(other, theirs) in &vectors.by_feature[feature] {
                row[other] += side_weight * own * theirs;
            }
        }
    }
    row[item] = 0.0;
    row
}

const LARGE: usize = RUN + 300;

/// More than a `RUN` each of small and of larger features, some features with more than `LONG`
/// items, and some items with more than `LONG` features. The last item has none.
fn large_links(mut seed: u64) -> Links {
    let mut below = |bound: usize| {
        seed = seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    let small = (0..2 * RUN).map(|feature| 1 + feature % FEW);
    let larger = (0..RUN + 300).map(|feature| FEW + 1 + feature % 4);
    let sizes: Vec<usize> = small
        .chain(larger)
        .chain([LONG, 2 * LONG, 3 * LONG])
        .collect();
    let mut triplets = TriMatI::new((sizes.len(), LARGE));
    for (feature, &size) in sizes.iter().enumerate() {
        for _ in 0..size {
            let is_popular = below(20) == 0;
            let item = below(if is_popular { 3 } else { LARGE - 1 });
            triplets.add_triplet(feature, item, 1.0 + below(5) as f32);
        }
    }
    let links: Links = triplets.to_csr();
    let with_holders = |wanted: std::ops::RangeInclusive<usize>| {
        links
            .outer_iterator()
            .filter(|holders| wanted.contains(&holders.nnz()))
            .count()
    };
    assert!(
        with_holders(2..=FEW) > RUN
            && with_holders(FEW + 1..=LARGE) > RUN
            && with_holders(LONG + 1..=LARGE) > 1
    );
    assert!(links.indices().iter().filter(|&&item| item == 0).count() > LONG);
    links
}

/// f = αSf + (1 − α)y has one solution, so it is enough that the scores satisfy it in every row.
#[test]
fn both_solvers_satisfy_the_dense_formula_on_a_graph_of_several_runs() {
    let users = large_links(1);
    let urls = large_links(2);
    let sides = [
        Side {
            links: &users,
            weight: 0.2,
            weighting: Weighting::Counts,
        },
        Side {
            links: &urls,
            weight: 0.8,
            weighting: Weighting::LogIdf,
        },
    ];
    let alpha = 0.9;
    let y: Vec<f64> = (0..LARGE)
        .map(|item| f64::from(item % 50 == 7 || item == LARGE - 1))
        .collect();
    let operator = Operator::new(LARGE, &sides);
    let solutions = [Solver::Cg, Solver::Power].map(|solver| {
        let settings = Settings {
            solver,
            alpha,
            tolerance: 1e-9,
        };
        let (scores, trace) = operator.solve(&y, settings, &Progress::default()).unwrap();
        assert!(trace.converged);
        scores
    });

    // S = D^(−1/2) W D^(−1/2)
    let vectors = sides.map(|side| (side.weight, UnitVectors::new(&side)));
    let degrees = (0..LARGE).map(|item| similarities(item, &vectors).iter().sum::<f64>());
    let scales: Vec<f64> = degrees
        .map(|degree| {
            if degree > 0.0 {
                degree.sqrt().recip()
            } else {
                0.0
            }
        })
        .collect();
    for scores in solutions {
        let scaled: Vec<f64> = scores
            .iter()
            .zip(&scales)
            .map(|(score, scale)| score * scale)
            .collect();
        for (item, score) in scores.iter().enumerate() {
            let spread = scales[item] * dot(&similarities(item, &vectors), &scaled);
            let expected = alpha * spread + (1.0 - alpha) * y[item];
            assert!(
                (score - expected).abs() <= 1e-5 * expected + 1e-9,
                "item {item}: {score} is not {expected}"
            );
        }
    }
}
