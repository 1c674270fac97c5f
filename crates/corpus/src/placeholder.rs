//! Pages that stand in for content: error pages served as a success, parked domains, and walls that
//! ask for a browser. An article about such pages uses the same words, so only short pages are
//! judged by their text.

use super::{SkipReason, wrap::width};

/// A placeholder's text is no wider than these, in columns: when its title gives it away, and when
/// only its text does.
const SHORT: usize = 1000;
const VERY_SHORT: usize = 400;

#[rustfmt::skip]
const NOT_FOUND: &[&str] = &[
    "page not found", "404 not found", "file not found", "article not found", "error 404", "404 error", "404 page",
    "page cannot be found", "page can't be found", "page could not be found", "page was not found",
    "page does not exist", "page doesn't exist", "page no longer exists", "page is no longer available",
    "page you requested", "page you are looking for", "page you're looking for", "page you were looking for",
    "find that page", "find the page", "find this page", "requested url was not found", "nothing was found at",
    "content is no longer available", "403 forbidden", "502 bad gateway", "503 service", "500 internal server error",
    "页面不存在", "网页不存在", "文章不存在", "内容不存在", "主题不存在", "帖子不存在", "页面未找到", "页面没有找到", "页面没找到",
    "页面找不到", "找不到页面", "找不到网页", "找不到该页", "无法找到该页", "未找到页面", "页面不见了", "页面走丢", "页面丢失", "页面已删除",
    "页面已被删除", "文章已被删除", "内容已被删除", "已被发布者删除", "您访问的页面", "你访问的页面", "您要查看的页面", "您要找的页面", "404错误",
    "404页面", "頁面不存在", "網頁不存在", "找不到網頁", "找不到頁面",
];

/// Titles that say it all.
const ERROR_TITLES: &[&str] = &["404", "not found", "nothing found", "出错了", "出错啦"];

#[rustfmt::skip]
const PARKED: &[&str] = &[
    "domain is for sale", "domain may be for sale", "domain name is for sale", "domain for sale", "buy this domain",
    ".com is for sale", ".net is for sale", ".org is for sale", ".cn is for sale", "domain is parked", "parked domain",
    "page is parked", "parked free", "domain has expired", "domain name has expired", "inquire about this domain",
    "domain is available for", "account has been suspended", "welcome to nginx", "default web page for this server",
    "域名出售", "域名正在出售", "域名可以转让", "域名可转让", "域名转让", "域名待售", "域名已过期", "域名已到期", "域名已经过期", "域名停放",
    "购买此域名", "购买该域名", "域名售卖", "没有找到站点", "站点已暂停", "网域出售", "網域出售",
];

#[rustfmt::skip]
const WALLS: &[&str] = &[
    "enable javascript", "javascript is required", "javascript is disabled", "javascript enabled", "checking your browser",
    "you are human", "you are a human", "not a robot", "access denied", "启用javascript", "开启javascript",
    "请输入验证码", "完成安全验证", "完成验证", "访问过于频繁", "正在跳转",
];

pub fn check(title: &str, text: &str) -> Result<(), SkipReason> {
    let plain = |text: &str| text.to_lowercase().replace('’', "'");
    let title = plain(title);
    let start = plain(&text[..text.floor_char_boundary(2 * SHORT)]);
    let size = width(&start);
    let says = |phrases: &[&str]| {
        phrases.iter().any(|phrase| {
            // An error page may fill itself with suggested reading, but its title is little more
            // than the phrase.
            let in_title =
                title.contains(phrase) && (size <= SHORT || width(&title) <= width(phrase) + 8);
            in_title || (size <= VERY_SHORT && start.contains(phrase))
        })
    };
    let parked_phrases = PARKED
        .iter()
        .filter(|phrase| start.contains(*phrase))
        .count();
    if says(PARKED) || (size <= SHORT && parked_phrases > 1) {
        Err(SkipReason::ParkedDomain)
    } else if says(NOT_FOUND)
        || ERROR_TITLES.contains(&title.trim_matches(|c: char| !c.is_alphanumeric()))
    {
        Err(SkipReason::Soft404)
    } else if matches!(
        start.trim_matches(|c: char| !c.is_alphabetic()),
        "loading" | "加载中" | "正在加载"
    ) || !text.contains(char::is_alphabetic)
        || (size <= VERY_SHORT / 2 && WALLS.iter().any(|wall| start.contains(wall)))
    {
        Err(SkipReason::NoText)
    } else {
        Ok(())
    }
}
