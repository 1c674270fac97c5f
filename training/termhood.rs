//! Trains one language's termhood model. Each stage learns from what the stage before says of examples that it was not
//! trained on, since that is all that it will get from a new corpus.

use termsift::{
    progress::Progress,
    terms::{
        auto::{
            Corpus, TextKind,
            features::{self, SPELLING, Survey},
            model::{Linear, Model},
            relatives::{self, Relatives},
            shapes, spelling, text,
        },
        candidates::Candidates,
        spellings::Listed,
        tokens::Tokens,
    },
    text::{segment::Segmenter, strings::hash, tagger::Tagger},
};

use crate::{Result, boosting, linear, sets::Set};

const FOLDS: usize = 4;

/// A set's candidates as the product would find them.
fn find(set: &Set, tagger: &'static Tagger) -> Result<(Tokens, Candidates)> {
    let (texts, progress): (Vec<&str>, _) = (set.texts.iter().map(String::as_str).collect(), Progress::default());
    let languages = vec![set.language; texts.len()];
    let corpus = Corpus {
        texts: &texts,
        languages: &languages,
        kinds: &vec![TextKind::Prose; texts.len()],
        people: &[],
        segmenter: Segmenter::stock(false),
    };
    let (tokens, spellings) = text::prepare(&corpus, &[], || tagger, &progress)?;
    let wanted = shapes::Wanted { min_count: 2, counts_people: false, known: (&[], &Listed::new(&[], &spellings)) };
    let candidates = shapes::candidates(&tokens, &corpus, &wanted, &progress)?;
    Ok((tokens, candidates))
}

struct Item {
    set: usize,
    fold: usize,
    row: Vec<f32>,
    spelling: Vec<u32>,
    of_characters: usize,
    target: Option<f32>,
    weight: f32,
}

pub fn train(sets: &[&Set], listed: &[String], tagger: &'static Tagger) -> Result<Model> {
    let found = sets.iter().map(|set| find(set, tagger)).collect::<Result<Vec<_>>>()?;
    let surveys: Vec<Survey> = found.iter().map(|(tokens, candidates)| Survey::new(tokens, candidates)).collect();
    let mut items = Vec::new();
    for (at, (set, survey)) in sets.iter().zip(&surveys).enumerate() {
        // Frequent candidates count for more, since they are the ones that compete for the top of a ranking.
        let emphasis = |candidate: usize| (survey.candidates.spans(candidate).len().min(50) as f32).powf(0.75);
        let scale =
            if sets.len() > FOLDS { 5e3 } else { 4e4 } / (0..survey.candidates.len()).map(emphasis).sum::<f32>();
        for (candidate, key) in survey.candidates.keys.iter().enumerate() {
            let (mut row, mut spelling) = (Vec::new(), Vec::new());
            survey.describe(candidate, &Default::default(), &mut spelling, &mut row);
            let of_characters = survey.spelling(candidate, &mut spelling);
            // With fields enough, a whole field is held out; otherwise a term is, wherever it occurs.
            let fold = if sets.len() > FOLDS { at } else { hash(key) as usize } % FOLDS;
            items.push(Item {
                set: at,
                fold,
                row,
                spelling,
                of_characters,
                target: set.target(key),
                weight: scale * emphasis(candidate),
            });
        }
    }
    let outside = |fold: Option<usize>| move |item: &&Item| item.target.is_some() && Some(item.fold) != fold;

    let spell = |term: &String| {
        let mut features = Vec::new();
        spelling::of_characters(term, &mut features);
        (hash(term) as usize % FOLDS, features)
    };
    let listed: Vec<(usize, Vec<u32>)> = listed.iter().map(spell).collect();
    let judges = |items: &[Item], fold: Option<usize>| -> [Linear; 2] {
        let example = |features, item: &Item| linear::Example {
            features,
            target: item.target.unwrap_or(0.0),
            weight: item.weight,
        };
        let labelled: Vec<_> =
            items.iter().filter(outside(fold)).map(|item| example(&item.spelling[..], item)).collect();
        let mut by_lists: Vec<_> = listed
            .iter()
            .filter(|(own, _)| Some(*own) != fold)
            .map(|(_, features)| linear::Example { features, target: 1.0, weight: 0.3 })
            .collect();
        if !by_lists.is_empty() {
            by_lists.extend(
                items.iter().filter(outside(fold)).map(|item| example(&item.spelling[..item.of_characters], item)),
            );
        }
        [linear::train(&labelled, 0.2), linear::train(&by_lists, 0.2)]
    };
    for fold in 0..FOLDS {
        let [labelled, by_lists] = judges(&items, Some(fold));
        for item in items.iter_mut().filter(|item| item.fold == fold) {
            item.row[SPELLING..].copy_from_slice(&[
                labelled.logit(&item.spelling),
                by_lists.logit(&item.spelling[..item.of_characters]),
            ]);
        }
    }
    let spelling = judges(&items, None);

    // More fields to learn from bear more and gentler trees.
    let (damping, more_trees, slower_rate) = if sets.len() > FOLDS { (30.0, 400, 0.04) } else { (10.0, 200, 0.05) };
    let boost = |items: &[Item], fold: Option<usize>, trees: usize, rate: f32, keep: &dyn Fn(&Item) -> bool| {
        let kept = items.iter().filter(outside(fold)).filter(|item| keep(item));
        let examples: Vec<_> = kept
            .map(|item| boosting::Example { row: &item.row, target: item.target.unwrap_or(0.0), weight: item.weight })
            .collect();
        boosting::train(&examples, &boosting::Settings { trees, rate, damping, features: 0.25 })
    };
    let (trees, rate) = (80, 0.15);
    let first = boost(&items, None, trees, rate, &|_| true);
    let held_out: Vec<_> = (0..FOLDS).map(|fold| boost(&items, Some(fold), trees, rate, &|_| true)).collect();
    for (at, survey) in surveys.iter().enumerate() {
        let of_set = |item: &&mut Item| item.set == at;
        let logits: Vec<f32> = items
            .iter_mut()
            .filter(of_set)
            .map(|item| held_out[item.fold].logits(&item.row, features::WIDTH)[0])
            .collect();
        let relatives = Relatives::new(survey, &logits);
        items
            .iter_mut()
            .filter(of_set)
            .enumerate()
            .for_each(|(candidate, item)| relatives.describe(candidate, &mut item.row));
    }
    let second = boost(&items, None, more_trees, slower_rate, &|item| {
        item.row[features::WIDTH] > relatives::WORTH_A_SECOND_LOOK
    });
    Ok(Model { spelling, first, second })
}
