//! The main text of HTML, and the pages that have none.

use std::time::{Duration, Instant};

use encoding_rs::{BIG5, GBK};

use super::fixtures::*;
use crate::{SkipReason, page};

fn text_at(url: &str, html: &str) -> Result<String, SkipReason> {
    page(url, html.as_bytes(), Some("text/html; charset=utf-8")).map(|page| page.text)
}

fn text(html: &str) -> Result<String, SkipReason> {
    text_at("http://farm.example/a", html)
}

#[test]
fn an_article_keeps_its_title_and_body_only() {
    let page = page("http://farm.example/a", ARTICLE.as_bytes(), None).unwrap();
    let expected = "稻飞虱的防治\n稻飞虱以刺吸式口器吸食水稻汁液，严重时造成成片倒伏，俗称冒穿。\n\
        在若虫盛期，每亩用吡蚜酮二十克，兑水喷雾，施药时田间应保持浅水层。";
    assert_eq!(page.text, expected);
    assert_eq!(
        page.anchors,
        ["首页", "病虫害", "水稻", "玉米螟怎么治", "蚜虫用什么药"]
    );
}

#[test]
fn a_short_page_keeps_its_text_among_long_furniture() {
    assert_eq!(
        text("<title>2,4-滴丁酯_农药网</title><p>一种除草剂").unwrap(),
        "2,4-滴丁酯\n一种除草剂"
    );
    let menu = "<li><a href=/x>Another section of the site</a>".repeat(50);
    let html = format!(
        "<title>Blast | Farm</title><ul>{menu}</ul><div><h1>Blast</h1><p>A fungal disease.</p></div>\
         <div id=footer><p>Farm has served growers since 1950, in three countries and in all weathers.</p></div>"
    );
    assert_eq!(text(&html).unwrap(), "Blast\nA fungal disease.");
}

#[test]
fn a_glossary_keeps_its_entries() {
    let html = "<h1>Pests</h1><div><p>These attack rice.</p><table><tr><td>stem borer<td>leaf folder</table><ul><li>gall midge</ul></div>";
    assert_eq!(
        text(html).unwrap(),
        "Pests\nThese attack rice.\nstem borer\nleaf folder\ngall midge"
    );
}

#[test]
fn an_article_resumes_after_a_box_that_follows_its_summary() {
    let paragraph =
        "<p>The fungus overwinters in straw and seed, and its spores spread on humid nights.</p>";
    let html = format!(
        "<h1>Blast</h1><div>{}</div><h3>Related</h3><div><p>Wheat prices fell.</p></div><div>{}<p>Burn the straw.</p></div>",
        paragraph.repeat(2),
        paragraph.repeat(3)
    );
    let text = text(&html).unwrap();
    assert!(
        text.ends_with("Burn the straw.") && !text.contains("Wheat"),
        "{text}"
    );
}

#[test]
fn replies_belong_to_a_thread_but_not_to_an_article() {
    let html = "<h1>Yellow leaves</h1><div><p>My rice has yellow leaves, and I wonder why.</p></div>\
        <div class=comments><div class=comment>That is tungro, which leafhoppers spread.</div></div>";
    assert!(
        text_at("http://farm.example/forum/7", html)
            .unwrap()
            .contains("tungro")
    );
    assert!(
        !text_at("http://farm.example/news/7", html)
            .unwrap()
            .contains("tungro")
    );
}

#[test]
fn placeholders_are_named_but_articles_about_them_are_kept() {
    let cases = [
        (
            "<title>Farm</title><p>Sorry, we can’t find that page.</p>",
            SkipReason::Soft404,
        ),
        (
            "<title>农技网</title><div>抱歉，您访问的页面不存在！</div>",
            SkipReason::Soft404,
        ),
        (
            "<title>404 - Farm</title><p>Try our search instead.</p>",
            SkipReason::Soft404,
        ),
        (
            "<title>farm.example</title><h1>This domain is for sale!</h1><p>Make an offer.</p>",
            SkipReason::ParkedDomain,
        ),
        (
            "<p>该域名正在出售中，欢迎询价。</p>",
            SkipReason::ParkedDomain,
        ),
        (
            "<title>Farm</title><div id=app></div><script>start()</script>",
            SkipReason::NoText,
        ),
        (
            "<title>Farm</title><a href=/a>Home</a> <a href=/b>Contact</a>",
            SkipReason::NoText,
        ),
        (
            "<title>Farm</title><nav>Home, news and more.</nav><footer>We are farmers.</footer>",
            SkipReason::NoText,
        ),
    ];
    for (html, expected) in cases {
        assert_eq!(text(html), Err(expected), "{html}");
    }
    let advice =
        "<p>A page not found error means that the server has nothing at that path.</p>".repeat(20);
    assert!(
        text(&format!(
            "<title>How to mend a page not found error</title>{advice}"
        ))
        .is_ok()
    );
}

#[test]
fn the_bytes_count_for_more_than_their_labels() {
    let padding = "<!-- padding -->".repeat(1000);
    for (encoding, sentence) in [
        (GBK, "朱镕基视察了稻飞虱的防治工作。"),
        (BIG5, "稻飛蝨的防治方法與農藥的使用。"),
    ] {
        let html = format!("<html><meta charset=gb2312>{padding}<p>{sentence}</p>");
        assert_eq!(
            page(
                "u",
                &encoding.encode(&html).0,
                Some("text/plain; charset=utf-8")
            )
            .unwrap()
            .text,
            sentence
        );
    }
    assert_eq!(
        page("u", &pdf(&[&["Rice blast"]]), Some("text/html"))
            .unwrap()
            .text,
        "Rice blast"
    );
    assert_eq!(
        page("u", b"\x89PNG\0\0\0\x01", Some("text/html")),
        Err(SkipReason::UnsupportedType)
    );
    assert_eq!(
        page("u", b"body { margin: 0 }", Some("text/css")),
        Err(SkipReason::UnsupportedType)
    );
}

#[test]
fn markup_past_its_limit_is_named() {
    assert_eq!(text(&"<p>x".repeat(9 << 20)), Err(SkipReason::TooLarge));
}

#[test]
fn hostile_markup_takes_linear_time_and_no_stack() {
    let attributes = format!(
        "<p {}>",
        (0..100_000).map(|n| format!("a{n}=1 ")).collect::<String>()
    );
    let shapes = [
        "<div>",
        "<b><p>",
        "<table><td>",
        "<i></u>",
        "<a href=x><div>",
    ]
    .map(|tags| tags.repeat(100_000));
    for markup in shapes.iter().chain([&attributes]) {
        let start = Instant::now();
        let html = format!("<p>Rice blast is a fungal disease.</p>{markup}");
        assert_eq!(text(&html).unwrap(), "Rice blast is a fungal disease.");
        assert!(start.elapsed() < Duration::from_secs(20));
    }
}
