//! Universal parts of speech from the rules of spaCy's `attribute_ruler`, which look at a word's
//! tag, relation and text and at its neighbours'. The last rule that matches wins.

use std::collections::HashMap;

use serde::{Deserialize, de::IgnoredAny};

use super::folder::Decoded;

/// What the rules see of a word.
pub struct Word<'a> {
    pub text: &'a str,
    /// An index into the tagger's tags.
    pub tag: usize,
    pub relation: &'a str,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Test {
    Is(String),
    In {
        #[serde(rename = "IN")]
        values: Vec<String>,
    },
    NotIn {
        #[serde(rename = "NOT_IN")]
        values: Vec<String>,
    },
    /// Any other kind of test, which no word passes.
    Unsupported(IgnoredAny),
}

fn passes(test: &Option<Test>, value: &str) -> bool {
    match test {
        None => true,
        Some(Test::Is(wanted)) => wanted == value,
        Some(Test::In { values }) => values.iter().any(|listed| listed == value),
        Some(Test::NotIn { values }) => values.iter().all(|listed| listed != value),
        Some(Test::Unsupported(_)) => false,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct Condition {
    tag: Option<Test>,
    dep: Option<Test>,
    lower: Option<Test>,
    #[serde(default)]
    is_space: bool,
    #[serde(flatten)]
    others: HashMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Entry {
    patterns: Vec<Vec<Condition>>,
    attrs: Assigned,
    index: isize,
}

#[derive(Deserialize)]
struct Assigned {
    #[serde(rename = "POS")]
    upos: Option<String>,
}

struct Rule {
    /// One condition for each of a run of words.
    pattern: Vec<Condition>,
    /// Which word of the run gets the part of speech.
    target: usize,
    upos: String,
}

pub struct UposRules {
    tags: Vec<String>,
    rules: Vec<Rule>,
    /// For each tag, the rules that can apply to a word with it, last first.
    by_tag: Vec<Vec<usize>>,
}

impl UposRules {
    /// Leaves out the rules about white space, which is never a word here, and those that test
    /// other attributes.
    pub fn decode(bytes: &[u8], tags: &[String]) -> Decoded<Self> {
        let mut rules = Vec::new();
        for Entry {
            patterns,
            attrs,
            index,
        } in rmp_serde::from_slice::<Vec<Entry>>(bytes)?
        {
            let Some(upos) = attrs.upos else { continue };
            for pattern in patterns {
                if !pattern.is_empty()
                    && pattern
                        .iter()
                        .all(|word| !word.is_space && word.others.is_empty())
                {
                    rules.push(Rule {
                        target: index.rem_euclid(pattern.len() as isize) as usize,
                        pattern,
                        upos: upos.clone(),
                    });
                }
            }
        }
        let admits = |rule: &Rule, tag| passes(&rule.pattern[rule.target].tag, tag);
        let by_tag = tags
            .iter()
            .map(|tag| {
                (0..rules.len())
                    .rev()
                    .filter(|&rule| admits(&rules[rule], tag))
                    .collect()
            })
            .collect();
        Ok(UposRules {
            tags: tags.to_vec(),
            rules,
            by_tag,
        })
    }

    /// The part of speech of `words[at]`, or nothing if no rule matches.
    pub fn upos(&self, words: &[Word], at: usize) -> &str {
        let mut rules = self.by_tag[words[at].tag]
            .iter()
            .map(|&rule| &self.rules[rule]);
        let matches = |rule: &&Rule| {
            let run = at
                .checked_sub(rule.target)
                .and_then(|start| words.get(start..start + rule.pattern.len()));
            run.is_some_and(|run| {
                run.iter()
                    .zip(&rule.pattern)
                    .all(|(word, condition)| self.meets(word, condition))
            })
        };
        rules.find(matches).map_or("", |rule| &rule.upos)
    }

    fn meets(&self, word: &Word, condition: &Condition) -> bool {
        passes(&condition.dep, word.relation)
            && passes(&condition.tag, &self.tags[word.tag])
            && (condition.lower.is_none() || passes(&condition.lower, &word.text.to_lowercase()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_matching_rule_wins_and_may_look_at_a_neighbour() {
        let entries = serde_json::json!([
            {"patterns": [[{"TAG": "VBZ"}]], "attrs": {"POS": "AUX"}, "index": 0},
            {"patterns": [[{"DEP": {"NOT_IN": ["nsubj"]}}, {"LOWER": {"IN": ["is"]}}]], "attrs": {"POS": "VERB"}, "index": -1},
            {"patterns": [[{"IS_SPACE": true}], [{"LIKE_NUM": true}]], "attrs": {"POS": "X"}, "index": 0},
        ]);
        let rules = UposRules::decode(
            &rmp_serde::to_vec(&entries).unwrap(),
            &["EX".into(), "VBZ".into()],
        )
        .unwrap();
        let words = [("Is", 1, "aux"), ("there", 0, "expl"), ("IS", 1, "ROOT")];
        let words = words.map(|(text, tag, relation)| Word {
            text,
            tag,
            relation,
        });
        assert_eq!(
            [0, 1, 2].map(|at| rules.upos(&words, at)),
            ["AUX", "", "VERB"]
        );
    }
}
