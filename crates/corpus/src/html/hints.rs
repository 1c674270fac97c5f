//! The words by which pages commonly name their parts, in attributes and in text. None is about a
//! particular site.

use memchr::memmem;

/// A line longer than this, in bytes, is prose even if it holds the words of a notice.
const MAX_NOTICE: usize = 600;

/// What an element's attributes say about it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Hints {
    pub hidden: bool,
    pub furniture: bool,
    /// Furniture around an article, but the substance of a discussion.
    pub comment: bool,
    pub content: bool,
}

impl Hints {
    pub fn note(&mut self, attribute: &[u8], value: &[u8]) {
        match attribute {
            b"class" | b"id" | b"role" | b"itemprop" => value
                .split(u8::is_ascii_whitespace)
                .for_each(|name| self.name(name)),
            b"style" => {
                let style: Vec<u8> = value
                    .iter()
                    .filter(|&&byte| byte != b' ')
                    .map(u8::to_ascii_lowercase)
                    .collect();
                self.hidden |= style
                    .split(|&byte| byte == b';')
                    .any(|rule| rule.starts_with(b"display:none"));
            }
            _ => {}
        }
    }

    fn name(&mut self, name: &[u8]) {
        self.hidden |= matches!(
            name,
            b"hidden" | b"hide" | b"sr-only" | b"visually-hidden" | b"screen-reader-text"
        );
        // `articleBody`, `article-body` and `article_body2` are the same two words.
        let words = name.chunk_by(|a, b| {
            a.is_ascii_alphabetic()
                && b.is_ascii_alphabetic()
                && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
        });
        let mut buffer = [0; 24];
        let mut about_article = false;
        for (index, word) in words.enumerate() {
            let Some(lower) = buffer.get_mut(..word.len()) else {
                continue;
            };
            lower.copy_from_slice(word);
            lower.make_ascii_lowercase();
            match &*lower {
                // What follows describes the element's state or subject: `has-sidebar`,
                // `tag-social-media`.
                b"has" | b"with" | b"no" | b"is" | b"and" => return,
                // A quoted post is part of the article: `social-embed`.
                b"embed" => self.furniture = false,
                b"tag" | b"category" if index == 0 && name.len() > word.len() + 5 => return,
                b"article" | b"entry" | b"post" | b"story" | b"news" | b"blog" => {
                    about_article = true
                }
                b"content" | b"body" | b"text" if about_article => self.content = true,
                word if is_comment(word) => self.comment = true,
                word => self.furniture |= is_furniture(word),
            }
        }
    }
}

fn is_comment(word: &[u8]) -> bool {
    word.starts_with(b"comment") && !word.starts_with(b"commentar")
        || matches!(word, b"reply" | b"replies" | b"cmt" | b"pinglun")
}

#[rustfmt::skip]
fn is_furniture(word: &[u8]) -> bool {
    const STEMS: &[&[u8]] = &[
        b"advert", b"breadcrumb", b"copyright", b"disclaim", b"footer", b"newsletter", b"promo", b"recommend", b"relate",
        b"share", b"sharing", b"sidebar", b"social", b"sponsor", b"subscri", b"toolbar", b"cookie",
    ];
    STEMS.iter().any(|stem| word.starts_with(stem)) || matches!(word,
        b"nav" | b"navbar" | b"navigation" | b"navbox" | b"subnav" | b"topnav" | b"menu" | b"submenu" | b"topbar" | b"crumb"
        | b"crumbs" | b"pager" | b"pagination" | b"prev" | b"next" | b"toc" | b"masthead" | b"banner" | b"foot" | b"side"
        | b"aside" | b"rail" | b"complementary" | b"contentinfo" | b"ad" | b"ads" | b"popup" | b"modal" | b"dialog"
        | b"dropdown" | b"tooltip" | b"consent" | b"login" | b"signin" | b"signup" | b"register" | b"qrcode" | b"ewm"
        | b"hot" | b"popular" | b"trending" | b"rank" | b"teaser" | b"tags" | b"byline" | b"author" | b"bio" | b"avatar"
        | b"meta" | b"date" | b"time" | b"timestamp" | b"caption" | b"credit" | b"btn" | b"button" | b"buttons" | b"actions"
        | b"tools" | b"signature" | b"statement" | b"disclosure" | b"references" | b"reflist" | b"editsection" | b"noprint"
        | b"cta" | b"gallery" | b"slideshow"
    )
}

/// Whether schema.org metadata names a thread or a question.
pub fn is_discussion_type(metadata: &[u8]) -> bool {
    ["DiscussionForumPosting", "QAPage"]
        .iter()
        .any(|name| memmem::find(metadata, name.as_bytes()).is_some())
}

/// Whether the host or a folder of `url` is named as forums usually are.
pub fn is_discussion_url(url: &str) -> bool {
    const NAMES: &[&str] = &[
        "bbs",
        "forum",
        "forums",
        "discuss",
        "discussion",
        "thread",
        "threads",
        "viewthread",
        "viewtopic",
        "topic",
        "topics",
        "question",
        "questions",
        "comments",
    ];
    url.split(['/', '.', '?', '=', '&'])
        .any(|part| NAMES.contains(&part) || part == "tid" || part.starts_with("thread-"))
}

/// Whether a line is a legal notice, a credit or a call to action, wherever on the page it stands.
pub fn is_notice(line: &str) -> bool {
    #[rustfmt::skip]
    const OPENINGS: &[&str] = &[
        "©", "copyright ©", "copyright (c)", "copyright 19", "copyright 20", "disclaimer:", "powered by", "read more", "read also",
        "also read", "related:", "see also:", "click here", "share this", "follow us", "sign up for", "subscribe to", "photo:",
        "免责声明", "免责申明", "免責聲明", "版权声明", "版權聲明", "特别声明", "郑重声明", "声明：", "责任编辑", "责编", "責任編輯", "上一篇",
        "下一篇", "分享到", "当前位置", "您的位置", "您现在的位置", "扫一扫", "扫码关注", "点击查看", "点击进入", "相关阅读", "推荐阅读", "友情链接",
    ];
    #[rustfmt::skip]
    const PHRASES: &[&str] = &[
        "all rights reserved", "we use cookies", "site uses cookies", "may not be published", "may not be reproduced",
        "for informational purposes only", "not a substitute for professional", "our newsletter", "our privacy policy",
        "icp备", "icp证", "公网安备", "不得转载", "禁止转载", "严禁转载", "谢绝转载", "转载请注明", "如有侵权", "不代表本站", "不代表本网",
        "仅代表作者", "信息存储服务", "信息存储空间", "不构成投资建议", "不得轉載", "轉載請註明",
    ];
    if line.len() > MAX_NOTICE {
        return false;
    }
    let line = line.to_ascii_lowercase();
    let opening = line.trim_start_matches(['(', '（', '[', '【', '*', ' ']);
    // 版权所有者 and 版权所有人 are the owner, in a text about copyright.
    let claims_copyright = line
        .split("版权所有")
        .skip(1)
        .any(|after| !after.starts_with(['者', '人', '权']));
    claims_copyright
        || OPENINGS.iter().any(|start| opening.starts_with(start))
        || PHRASES.iter().any(|phrase| line.contains(phrase))
}

/// Whether a line is the heading of what follows an article, or the editor's credit that closes a
/// Chinese one.
pub fn ends_article(line: &str) -> bool {
    #[rustfmt::skip]
    const HEADINGS: &[&str] = &[
        "related", "related articles", "related posts", "related stories", "related news", "related content", "recommended",
        "recommended for you", "you may also like", "you might also like", "most read", "most popular", "read next",
        "more stories", "latest news", "comments", "leave a reply", "leave a comment", "about the author",
        "相关新闻", "相关文章", "相关阅读", "相关推荐", "相关资讯", "推荐阅读", "推荐文章", "热门推荐", "热门文章", "热点推荐", "精彩推荐",
        "为你推荐", "为您推荐", "猜你喜欢", "延伸阅读", "网友评论", "发表评论", "全部评论", "相關新聞", "相關文章", "延伸閱讀", "推薦閱讀",
    ];
    const OPENINGS: &[&str] = &[
        "More from ",
        "More in ",
        "你可能",
        "您可能",
        "责任编辑",
        "责编",
        "責任編輯",
    ];
    let line = line.trim_matches(|c: char| !c.is_alphanumeric() && c != '。');
    line.len() <= 40
        && !line.contains(['，', '。'])
        && (HEADINGS
            .iter()
            .any(|heading| line.eq_ignore_ascii_case(heading))
            || OPENINGS.iter().any(|start| line.starts_with(start)))
}
