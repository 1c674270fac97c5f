//! The title, main text and link texts of an HTML page, in time linear in its size. `outline` reads
//! the markup, `hints` knows what pages call their parts, and `main_text` chooses.

mod hints;
mod main_text;
mod outline;
mod tags;
mod title;

use outline::Outline;

pub struct Extract {
    pub title: String,
    pub text: String,
    pub anchors: Vec<String>,
}

pub fn extract(url: &str, html: &str) -> Extract {
    let outline = Outline::parse(html);
    let title = title::find(&outline);
    let text = main_text::select(
        &outline,
        title.line,
        outline.is_discussion || hints::is_discussion_url(url),
    );
    Extract {
        title: title.text,
        text,
        anchors: outline.anchors,
    }
}

/// Every line of a fragment that has no boilerplate to remove.
pub fn all_text(html: &str) -> String {
    Outline::parse(html)
        .lines
        .iter()
        .map(|line| line.text.as_str())
        .collect::<Vec<_>>()
        .join("\n")
}
