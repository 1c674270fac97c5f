//! Words that say nothing of a field, in Chinese and English, folded and separated by spaces.

use std::sync::LazyLock;

use hashbrown::HashSet;

use super::{
    fold::is_han,
    segment::{JIEBA, Segmenter},
};

/// Words that no term holds.
pub const NEVER: &str = "的 了 是 在 等 也 都 就 又 还 但 则 而 或 把 这 那 该 我 你 她 它 吗 呢 吧 啊 及 与 将 很 已 较 \
    我们 你们 他们 它们 这些 这种 这个 那些 一个 一种 一些 可以 能够 进行 以及 及其 对于 由于 通过 根据 采用 利用 具有 为了 随着 \
    其中 分别 表明 并且 同时 但是 如果 因为 所以 因此 或者 什么 怎么 如何 哪些 怎样 怎么办 为什么 没有 不是 就是 本文 称为 包括 \
    is are was were be been being has have had having does did will would shall should may might must could this that \
    these those which who whom whose what when where why how it its they them their we our you your he his she her i my \
    me him but if then than because while however also such very there here each other some any both either neither not \
    so too only e.g i.e etc et al an or as into about don't doesn't can't it's cannot";
/// Words that may stand inside a term, but not at its start or its end.
pub const INNER: &str = "和 对 为 以 于 由 之 其 被 所 使 让 要 会 有 到 各 每 某 此 着 并 更 他 从 \
    of the and to in on for by with from at per a no can do all up out over under between through after before more most";

pub fn is_stop_word(word: &str) -> bool {
    static STOPPED: LazyLock<HashSet<&str>> = LazyLock::new(|| NEVER.split(' ').chain(INNER.split(' ')).collect());
    STOPPED.contains(word)
}

/// The words of a folded query that tell what it is about. A lone Chinese character tells too little, and so does a
/// small number or a year.
pub fn content_words(query: &str) -> Vec<&str> {
    let says_little = |word: &str| {
        let is_year = word.len() == 4 && (word.starts_with("19") || word.starts_with("20"));
        let is_count = (word.len() <= 2 || is_year) && word.bytes().all(|byte| byte.is_ascii_digit());
        is_count || (word.starts_with(is_han) && word.chars().nth(1).is_none())
    };
    let mut words = Segmenter::stock(true).words(query);
    words.retain(|word| !is_stop_word(word) && !says_little(word));
    words
}

/// The words by which a query is linked to others: its content words, and the words of two characters inside the longer
/// Chinese ones, so that 单机游戏 meets 游戏下载.
pub fn linking_words(query: &str) -> Vec<&str> {
    let mut words = content_words(query);
    for at in 0..words.len() {
        let word = words[at];
        if word.len() > 6 && word.starts_with(is_han) {
            let ends = word.char_indices().map(|(start, c)| start + c.len_utf8()).skip(1);
            let pairs = word.char_indices().zip(ends).map(|((start, _), end)| &word[start..end]);
            words.extend(pairs.filter(|pair| *pair != word && JIEBA.has_word(pair) && !is_stop_word(pair)));
        }
    }
    words
}
