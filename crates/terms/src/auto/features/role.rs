//! What it means for a word to stand beside a candidate.

use termsift_language::segment::Class;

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
            "、" | "和" | "与" | "及" | "或" | "等" | "以及" | "and" | "or" => Self::List,
            "(" | "[" | "【" => Self::Opening,
            ")" | "]" | "】" => Self::Closing,
            "\"" | "'" | "《" | "》" | "「" | "」" => Self::Quote,
            "的" | "of" => Self::Genitive,
            "the" | "a" | "an" => Self::Article,
            _ if class == Class::Break => Self::Stop,
            _ if class == Class::Connector => Self::Connector,
            _ if class == Class::Han && word.chars().nth(1).is_none() => Self::Character,
            _ => Self::Plain,
        }
    }
}
