//! The prose of a Markdown file: no markup, code blocks, images, formulas, addresses or front
//! matter.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{html, wrap};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
    .union(Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS)
    .union(Options::ENABLE_MATH);

pub fn text(markdown: &str) -> String {
    // Each line of text, and whether it runs on into the next.
    let mut lines: Vec<(String, bool)> = Vec::new();
    let mut line = String::new();
    let mut raw_html = String::new();
    // How deep the parser is inside something that is left out.
    let mut hidden = 0;
    let mut is_prose = false;
    for (event, source) in Parser::new_ext(markdown, EXTENSIONS).into_offset_iter() {
        let mut end_line = |line: &mut String, runs_on| {
            // CommonMark leaves `**` as text between Chinese punctuation and a letter, where
            // authors mean bold.
            lines.extend(
                (!line.trim().is_empty()).then(|| (line.trim().replace("**", ""), runs_on)),
            );
            line.clear();
        };
        match event {
            Event::Start(_) if hidden > 0 => hidden += 1,
            Event::End(_) if hidden > 0 => hidden -= 1,
            _ if hidden > 0 => {}
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => {
                end_line(&mut line, false);
                hidden = 1;
            }
            Event::Start(
                Tag::Image { .. }
                | Tag::Link {
                    link_type: LinkType::Autolink | LinkType::Email,
                    ..
                },
            ) => hidden = 1,
            Event::Text(text) | Event::Code(text) => line.push_str(&text),
            Event::Html(html) => raw_html.push_str(&html),
            Event::End(TagEnd::HtmlBlock) => {
                line.push_str(&html::all_text(&std::mem::take(&mut raw_html)));
                end_line(&mut line, false);
            }
            Event::SoftBreak => {
                // The author wrapped the source, so it is the source line's width that tells.
                let written = markdown[..source.start]
                    .rsplit(['\n', '\r'])
                    .next()
                    .unwrap_or_default();
                let runs_on = is_prose
                    && wrap::width(written) >= wrap::MIN_MARGIN
                    && !wrap::ends_sentence(&line);
                end_line(&mut line, runs_on);
            }
            Event::Start(tag @ (Tag::Paragraph | Tag::Item)) => {
                // A paragraph without punctuation is a list that has no bullets.
                is_prose = tag == Tag::Item
                    || markdown[source].contains(['.', ':', '!', '?', '，', '。', '：']);
                end_line(&mut line, false);
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
            | Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            )
            | Event::FootnoteReference(_) => {}
            Event::InlineHtml(tag) if !tag.starts_with("<br") => {}
            // That includes a formula, so that no term is stitched across the gap it leaves.
            _ => end_line(&mut line, false),
        }
    }
    wrap::join(
        &lines
            .iter()
            .map(|(line, runs_on)| (line.as_str(), *runs_on))
            .collect::<Vec<_>>(),
    )
}
