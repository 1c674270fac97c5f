//! Chinese. jieba's dictionary gives its words their frequencies and their parts of speech.

use crate::{
    fold::is_han,
    pack::{Pack, Script, Tagging, UNLISTED, Words},
    segment::JIEBA,
    tag::Tag,
};

pub const PACK: Pack = Pack {
    code: "zh",
    name: "Chinese",
    script: Script {
        is_letter: is_han,
        // A word is about two characters, where an English one is six letters.
        weight: 3,
        is_own: true,
        is_rival_letter: is_kana,
    },
    is_spaced: false,
    words: WORDS,
    inflection: None,
    log_frequency,
    tagging: Tagging::Dictionary(tag),
    termhood_model: "zh",
    spacy_pipeline: Some("zh_core_web_md"),
    convergence_axes: Some(["迭代次数", "差值平方和"]),
};

const WORDS: Words = Words {
    never_in_terms: "的 了 是 在 等 也 都 就 又 还 但 则 而 或 把 这 那 该 我 你 她 它 吗 呢 吧 \
        啊 及 与 将 很 已 较 我们 你们 他们 它们 这些 这种 这个 那些 一个 一种 一些 可以 能够 \
        进行 以及 及其 对于 由于 通过 根据 采用 利用 具有 为了 随着 其中 分别 表明 并且 同时 \
        但是 如果 因为 所以 因此 或者 什么 怎么 如何 哪些 怎样 怎么办 为什么 没有 不是 就是 本文 \
        称为 包括",
    only_inside_terms: "和 对 为 以 于 由 之 其 被 所 使 让 要 会 有 到 各 每 某 此 着 并 更 他 \
        从",
    may_start_terms: "对 有 会 被 着 他 从 更",
    sentence_ends: "。 ! ? ;",
    non_term_prefixes: "可以 处理 进行 十分 有关 相关 不同 主要 重要 其他 其它 一般 一定 各种 \
        许多 大量 具体 整个 上述 以上 以下 本文 研究 结果 影响 问题 方法 情况 使用 采用 提出 \
        部分 所有 相同 类似 新的 当前 目前 实际 常见 特定 明显 显著 较大 较高 较好 可能 时间 \
        方面",
    non_term_suffixes: "进行 有关 基础 重要 方面 情况 问题 结果 研究 时候 可能 影响 意义 特点 \
        目的 内容 原因 过程中 部分 以上 以下 左右 之间 依据 例子 工作 方式 情形 报道 作者 时间",
    labels_after_numbers: "型",
    operations: "与 或",
    before_modifiers: "的 一个 个",
    list_joiners: "、 和 与 及 或 等 以及",
    genitive_markers: "的",
    name_leads: "使用 采用 利用 检测 测定 测量 治疗 患有 出现 发生 给予 称为 包括 是 为 有",
    attributive_particles: "的",
    abbreviation_markers: "简称",
    abbreviation_fillers: "以下",
    colours: "红 橙 黄 绿 青 蓝 紫 黑 白 灰 褐 棕 粉 金 银",
    colour_suffixes: "色",
    ..Words::NONE
};

/// The sum of the counts in jieba's dictionary, in millions.
const MILLIONS: f32 = 60.1;

/// Japanese mixes these with Chinese characters.
fn is_kana(c: char) -> bool {
    matches!(c, 'ぁ'..='ゖ' | 'ァ'..='ヺ')
}

fn log_frequency(word: &str) -> f32 {
    if JIEBA.has_word(word) {
        (JIEBA.suggest_freq(word) as f32 / MILLIONS).ln()
    } else {
        UNLISTED
    }
}

fn tag(word: &str) -> Tag {
    match JIEBA.tag(word, true)[..] {
        [ref only] => Tag::from_jieba(only.tag),
        // What jieba cannot keep whole came from the user's dictionary.
        _ => Tag::Noun,
    }
}
