//! Parts of terms that would be lost as they are first cut: several tokens that make one word, as
//! in "type 2", "in vitro" and ".NET", and names that are spelled like stop words, as in "OR gate"
//! and "bundle of His".

use hashbrown::{HashMap, HashSet};
use termsift_language::{segment::Class, stop_words::STOP_WORDS, tag::Tag, word_list::WordList};

use crate::tokens::{Token, Tokens};

static LABELS: WordList = WordList::new(|words| words.labels_before_numbers);
static LATIN_STARTS: WordList = WordList::new(|words| words.latin_first_words);
static LATIN: WordList = WordList::new(|words| words.latin_second_words);
static PARTICLES: WordList = WordList::new(|words| words.verb_particles);
static PREPOSITIONS: WordList = WordList::new(|words| words.prepositional_particles);
static AFTER_VERBAL_NOUNS: WordList = WordList::new(|words| words.after_verbal_nouns);
static NEVER_NAMES: WordList = WordList::new(|words| words.never_names);
static STRESSED: WordList = WordList::new(|words| words.stressed_in_capitals);
static LOGICAL: WordList = WordList::new(|words| words.logical_operators);
static OPERATIONS: WordList = WordList::new(|words| words.operations);
static ARTICLES: WordList = WordList::new(|words| words.before_modifiers);

const ROMAN: &str = "i ii iii iv v vi vii viii ix x";
/// How far back an opening quotation mark is looked for, in tokens.
const QUOTE_REACH: usize = 12;

/// What a word can be the sign of.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Sign {
    #[default]
    None,
    Roman,
    Latin,
    Particle,
    Dot,
    Comma,
    Slash,
    Apostrophe,
}

/// Whether a word is only a label and its number, which is no term by itself.
pub fn is_label(word: &str) -> bool {
    word.split_once(' ')
        .is_some_and(|(label, _)| LABELS.has(label))
}

/// Makes one token of each run that is one word.
pub fn join(tokens: &mut Tokens) {
    let mut signs = vec![Sign::None; tokens.classes.len()];
    let lists = [
        (ROMAN, Sign::Roman),
        (LATIN.as_str(), Sign::Latin),
        (PARTICLES.as_str(), Sign::Particle),
        (".", Sign::Dot),
        (",", Sign::Comma),
        ("/", Sign::Slash),
        ("'", Sign::Apostrophe),
    ];
    for (list, sign) in lists {
        list.split(' ')
            .filter_map(|word| tokens.words.find(word))
            .for_each(|word| signs[word as usize] = sign);
    }
    let is_label = tokens.among(LABELS.as_str());
    let dotted = dotted_words(tokens);
    let mut runs: Vec<(std::ops::Range<usize>, Tag)> = Vec::new();
    for (at, token) in tokens
        .all
        .iter()
        .enumerate()
        .take(tokens.all.len().saturating_sub(1))
        .skip(1)
    {
        let text = Around { tokens, at };
        let follows_label = is_label[text.token(-1).word as usize] && token.is(Token::SPACED);
        let found = match signs[token.word as usize] {
            Sign::Roman if follows_label && !text.is_pronoun() => Some((at - 1..at + 1, Tag::Noun)),
            Sign::None if follows_label && text.is_small_number() => {
                Some((at - 1..at + 1, Tag::Noun))
            }
            Sign::Latin if LATIN_STARTS.has(text.word(-1)) => {
                Some((at - 1..at + 1, Tag::Adjective))
            }
            Sign::Particle if text.ends_verbal_noun() => Some((at - 1..at + 1, Tag::Noun)),
            Sign::Dot if text.starts_dotted_name(&dotted) => Some((at..at + 2, Tag::Name)),
            Sign::Slash if text.parts_two_letters() => Some((at - 1..at + 2, Tag::Noun)),
            Sign::Apostrophe if text.is_possessive() => Some((at - 1..at + 1, Tag::Name)),
            Sign::Comma | Sign::Apostrophe => text.locants().map(|run| (run, Tag::Noun)),
            _ => None,
        };
        runs.extend(
            found.filter(|(run, _)| runs.last().is_none_or(|(last, _)| last.end <= run.start)),
        );
    }
    let mut spelled = String::new();
    let joins = runs.into_iter().map(|(run, tag)| {
        let is_chinese = tokens.all[run.clone()]
            .iter()
            .any(|token| token.tag == Tag::Foreign);
        let word = tokens.spell(run.clone().into(), &mut spelled);
        (
            run,
            tokens.add_word(word, Class::Alphabetic),
            if is_chinese { Tag::Foreign } else { tag },
        )
    });
    let joins = joins.collect();
    tokens.join_runs(joins);
}

/// The words in capitals that have a dot right before them in most of their uses, and at least
/// twice. In text without spaces, only that tells .NET from a new sentence.
fn dotted_words(tokens: &Tokens) -> Vec<bool> {
    let dot = tokens.words.find(".");
    let mut counts = vec![[0u32; 2]; tokens.classes.len()];
    for pair in tokens
        .all
        .windows(2)
        .filter(|pair| pair[1].is(Token::INNER_CAPITAL))
    {
        let is_dotted = Some(pair[0].word) == dot && !pair[1].is(Token::SPACED);
        counts[pair[1].word as usize][usize::from(is_dotted)] += 1;
    }
    counts
        .into_iter()
        .map(|[plain, dotted]| dotted > 1 && dotted > 4 * plain)
        .collect()
}

/// Gives a stop word that is used as a name a word of its own, which is spelled the same and stops
/// nothing.
pub fn free_from_stop_words(tokens: &mut Tokens, is_query: impl Fn(usize) -> bool) {
    let is_stopped = tokens.among(&STOP_WORDS);
    let stop_words = (1..tokens.all.len().saturating_sub(1))
        .filter(|&at| is_stopped[tokens.all[at].word as usize]);
    let stop_words = stop_words.map(|at| Around { tokens, at });
    // One "the for loop" shows what every "for loop" of the text is.
    let with_next = |text: &Around| [text.token(0).word, text.token(1).word];
    let phrases: HashSet<[u32; 2]> = stop_words
        .clone()
        .filter(Around::is_modifier)
        .map(|text| with_next(&text))
        .collect();
    let is_name = |text: &Around| {
        let is_typed = is_query(text.token(0).document as usize) && text.starts_typed_name();
        (text.class(0) == Class::Alphabetic && (text.is_name() || is_typed))
            || phrases.contains(&with_next(text))
    };
    let names: Vec<usize> = stop_words.filter(is_name).map(|text| text.at).collect();

    let mut homographs = HashMap::new();
    for at in names {
        let stop_word = tokens.all[at].word;
        let word = *homographs
            .entry(stop_word)
            .or_insert_with(|| tokens.add_homograph(stop_word));
        let token = &mut tokens.all[at];
        token.word = word;
        token.flags |= Token::HOMOGRAPH;
        token.tag = if token.tag == Tag::Foreign {
            Tag::Foreign
        } else {
            Tag::Name
        };
    }
}

/// A token among its neighbours, which are given by their distance from it.
struct Around<'a> {
    tokens: &'a Tokens,
    at: usize,
}

impl Around<'_> {
    /// Past either end of the text there are only line breaks.
    fn token(&self, offset: isize) -> &Token {
        self.tokens
            .all
            .get(self.at.wrapping_add_signed(offset))
            .unwrap_or(&self.tokens.all[0])
    }

    fn word(&self, offset: isize) -> &str {
        self.tokens.word(self.token(offset).word)
    }

    fn class(&self, offset: isize) -> Class {
        self.tokens.class(self.token(offset))
    }

    fn has_capital(&self, offset: isize) -> bool {
        self.token(offset)
            .is(Token::CAPITALISED | Token::INNER_CAPITAL)
    }

    fn is_in_capitals(&self, offset: isize) -> bool {
        let token = self.token(offset);
        token.is(Token::CAPITALISED)
            && token.is(Token::INNER_CAPITAL)
            && token.is(Token::FINAL_CAPITAL)
    }

    fn is_verb(&self, offset: isize) -> bool {
        matches!(
            self.token(offset).tag,
            Tag::Verb | Tag::Particle | Tag::Adverb
        )
    }

    /// The 2 of "type 2", and the 1a of "type 1a".
    fn is_small_number(&self) -> bool {
        self.word(0).len() <= 2
            && self.word(0).starts_with(|c: char| c.is_ascii_digit())
            && !self.word(0).ends_with('%')
    }

    /// Whether the next word is a verb that the pronoun I can take. The numeral takes those of the
    /// third person.
    fn has_first_person_verb(&self) -> bool {
        self.is_verb(1) && (!self.word(1).ends_with('s') || self.word(1) == "was")
    }

    /// The I of "the type I prefer".
    fn is_pronoun(&self) -> bool {
        self.word(0) == "i" && self.has_first_person_verb() && self.word(-2) == "the"
    }

    /// The particle of "crowding out is rare" or "the scaling up of", but not of "they are crowding
    /// out the rest".
    fn ends_verbal_noun(&self) -> bool {
        if !self.word(-1).ends_with("ing")
            || self.word(-1).len() < 6
            || self.token(-1).tag == Tag::Foreign
        {
            return false;
        }
        let is_progressive = matches!(
            self.token(-2).tag,
            Tag::Particle | Tag::Adverb | Tag::Pronoun
        );
        let follows_article = self.token(-2).tag == Tag::Determiner;
        let is_preposition = PREPOSITIONS.has(self.word(0));
        let ends_phrase = self.class(1) == Class::Break
            || AFTER_VERBAL_NOUNS.has(self.word(1))
            || matches!(self.token(1).tag, Tag::Verb | Tag::Particle) && self.word(1) != "to";
        let modifies = follows_article && !is_preposition && self.token(1).tag.is_nominal();
        let describes_noun = is_preposition && self.token(-2).tag.is_nominal();
        self.token(0).is(Token::SPACED)
            && !is_progressive
            && !describes_noun
            && (ends_phrase || modifies)
    }

    /// The slash of "I/O" and "A/D".
    fn parts_two_letters(&self) -> bool {
        let is_capital = |offset| self.word(offset).len() == 1 && self.has_capital(offset);
        is_capital(-1)
            && is_capital(1)
            && !self.token(0).is(Token::SPACED)
            && !self.token(1).is(Token::SPACED)
    }

    /// The dot of ".NET" and ".htaccess".
    fn starts_dotted_name(&self, dotted: &[bool]) -> bool {
        let next = self.token(1);
        let stands_apart = self.token(0).is(Token::SPACED) || matches!(self.word(-1), "\n" | "(");
        let may_start_sentence = next.is(Token::CAPITALISED) && next.tag.is_function_word();
        self.class(1) == Class::Alphabetic
            && self.word(1).starts_with(char::is_alphabetic)
            && !next.is(Token::SPACED)
            && ((stands_apart && !may_start_sentence) || dotted[next.word as usize])
    }

    /// From their first comma or prime, the places of a chemical's groups: N,N-二甲基甲酰胺,
    /// 2,2'-bipyridine, 5'-UTR.
    fn locants(&self) -> Option<std::ops::Range<usize>> {
        let is_locant = |word: &str| {
            let is_short = |place: &str| place.chars().count() == 1 || place.parse::<u8>().is_ok();
            Class::of(word).is_word()
                && Class::of(word) != Class::Han
                && word.split(',').all(is_short)
        };
        if !is_locant(self.word(-1)) {
            return None;
        }
        let up_to = |last: isize| Some(self.at - 1..self.at.wrapping_add_signed(last) + 1);
        for offset in (0..8).take_while(|&offset| !self.token(offset).is(Token::SPACED)) {
            match self.word(offset) {
                "-" if self.word(offset - 1) == "," => return None,
                "-" if self.class(offset + 1) == Class::Alphabetic => return up_to(offset + 1),
                "-" => return up_to(offset - 1),
                word if word
                    .split_once('-')
                    .is_some_and(|(locant, _)| is_locant(locant)) =>
                {
                    return up_to(offset);
                }
                word if is_locant(word) || matches!(word, "," | "'") => {}
                _ => return None,
            }
        }
        None
    }

    /// The apostrophe of "Keynes' law", unless it closes a quotation.
    fn is_possessive(&self) -> bool {
        let opens =
            |offset: isize| self.word(offset) == "'" && !self.token(offset + 1).is(Token::SPACED);
        self.word(-1).ends_with('s')
            && self.token(-1).is(Token::CAPITALISED)
            && !self.token(0).is(Token::SPACED)
            && self.token(1).is(Token::SPACED)
            && self.class(1) == Class::Alphabetic
            && !(2..QUOTE_REACH as isize)
                .map(|back| -back)
                .take_while(|&offset| self.word(offset) != "\n")
                .any(opens)
    }

    /// Whether its capitals show a stop word to be a name.
    fn is_name(&self) -> bool {
        let word = self.word(0);
        let is_word = |offset| self.class(offset).is_word();
        if word == "i" {
            let follows_noun =
                self.token(-1).tag.is_nominal() && self.class(-1) == Class::Alphabetic;
            return self.has_capital(0) && follows_noun && !self.has_first_person_verb();
        }
        if self.is_in_capitals(0) {
            // Among other capitals it is part of a heading, and before a verb it is only stressed.
            let is_in_prose = [-1, 1]
                .iter()
                .any(|&offset| is_word(offset) && !self.has_capital(offset));
            let names_operation = STRESSED.has(word);
            let is_before_noun =
                is_word(1) && !self.has_capital(1) && self.token(1).tag != Tag::Verb;
            let is_heading = self.is_in_capitals(-1) || self.is_in_capitals(1);
            return is_in_prose
                && !is_heading
                && word != "the"
                && (!names_operation || is_before_noun);
        }
        let is_mid_sentence = self.class(-1) == Class::Alphabetic && !self.has_capital(-1);
        let is_subject = self.is_verb(1) && self.word(-1) != "of";
        self.has_capital(0)
            && is_mid_sentence
            && !self.has_capital(1)
            && !is_subject
            && !NEVER_NAMES.has(word)
    }

    /// Whether a conjunction stands before a noun where no conjunction can: "a for loop", 一个与门.
    fn is_modifier(&self) -> bool {
        let is_one_script = self.class(-1) == self.class(0) && self.class(1) == self.class(0);
        let is_noun = matches!(self.token(1).tag, Tag::Noun | Tag::Verb);
        let follows_article = match self.class(0) {
            Class::Han => self.word(1).chars().count() == 1 && ARTICLES.has(self.word(-1)),
            _ => ARTICLES.has(self.word(-1)) && !self.has_capital(-1),
        };
        OPERATIONS.has(self.word(0)) && is_one_script && is_noun && follows_article
    }

    /// The query "or gate", in which no capital tells.
    fn starts_typed_name(&self) -> bool {
        self.word(-1) == "\n" && LOGICAL.has(self.word(0)) && self.token(1).tag.is_nominal()
    }
}
