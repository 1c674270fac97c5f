//! What it means for a word to stand beside a candidate.

use termsift_language::{segment::Class, word_list::WordList};

static LIST_JOINERS: WordList = WordList::new(|words| words.list_joiners);
static GENITIVES: WordList = WordList::new(|words| words.genitive_markers);
static ARTICLES: WordList = WordList::new(|words| words.articles);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    LineEnd,
    Stop,
    /// 、 and the words for "and" and "or".
    List,
    Opening,
    Closing,
    Quote,
    /// 的 and "of".
    Genitive,
    Article,
    Connector,
    /// A lone Chinese character, which is often a scrap of a longer word.
    Character,
}

pub(super) const ROLES: usize = Role::Character as usize + 1;

impl Role {
    pub(super) fn of(word: &str, class: Class) -> Self {
        match word {
            "\n" => Self::LineEnd,
            "(" | "[" | "【" => Self::Opening,
            ")" | "]" | "】" => Self::Closing,
            "\"" | "'" | "《" | "》" | "「" | "」" => Self::Quote,
            _ if LIST_JOINERS.has(word) => Self::List,
            _ if GENITIVES.has(word) => Self::Genitive,
            _ if ARTICLES.has(word) => Self::Article,
            _ if class == Class::Break => Self::Stop,
            _ if class == Class::Connector => Self::Connector,
            _ if class == Class::Han && word.chars().nth(1).is_none() => Self::Character,
            _ => Self::Plain,
        }
    }
}
