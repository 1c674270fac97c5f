//! A page as a flat list of elements and the lines of text in them, built from html5gum's tokens. A
//! browser's tree builder is quadratic in the depth of nesting; this one follows its common rules
//! and stops nesting at a fixed depth.

use std::{convert::Infallible, mem};

use html5gum::{
    Span, Tokenizer,
    emitters::callback::{CallbackEmitter, CallbackEvent},
};

use super::{
    hints::{self, Hints},
    tags::Tag,
};
use crate::wrap::{is_unspaced, width};

const MAX_DEPTH: usize = 256;
/// Links that are wider than this, in columns, wrap whole teasers and are no anchor text.
const MAX_ANCHOR: usize = 200;

/// Elements are in document order, so a parent comes before its children. The first is the root and
/// its own parent.
pub struct Element {
    pub tag: Tag,
    pub parent: usize,
    pub hints: Hints,
}

#[derive(Default)]
pub struct Line {
    pub text: String,
    /// The innermost element that holds all of the line.
    pub element: usize,
    /// The innermost block that does.
    pub block: usize,
    /// In columns, so that a Chinese character counts as two letters.
    pub width: usize,
    pub link_width: usize,
}

#[derive(Default)]
pub struct Outline {
    pub elements: Vec<Element>,
    pub lines: Vec<Line>,
    pub title: String,
    pub anchors: Vec<String>,
    /// Whether the page's metadata calls it a forum thread or a question.
    pub is_discussion: bool,
}

impl Outline {
    pub fn parse(html: &str) -> Self {
        let mut builder = Builder::default();
        builder.outline.elements.push(Element {
            tag: Tag::Block,
            parent: 0,
            hints: Hints::default(),
        });
        builder.stack.push(Open::ROOT);
        let mut emitter = CallbackEmitter::new(
            |event: CallbackEvent<'_>, _: Span<()>| -> Option<Infallible> {
                builder.take(event);
                None
            },
        );
        emitter.naively_switch_states(true);
        let Ok(()) = Tokenizer::new_with_emitter(html, emitter).finish();
        builder.close_to(1);
        builder.end_line();
        builder.outline
    }
}

/// An element that has not ended yet, with what it inherits from those around it.
#[derive(Clone, Copy)]
struct Open {
    name: u64,
    tag: Tag,
    element: usize,
    block: usize,
    mute: bool,
    link: bool,
    preformatted: bool,
}

impl Open {
    const ROOT: Self = Self {
        name: 0,
        tag: Tag::Block,
        element: 0,
        block: 0,
        mute: false,
        link: false,
        preformatted: false,
    };
}

/// The start tag that is being read.
#[derive(Default)]
struct Start {
    name: Vec<u8>,
    attribute: Vec<u8>,
    hints: Hints,
    has_target: bool,
}

#[derive(Default)]
struct Builder {
    outline: Outline,
    stack: Vec<Open>,
    start: Start,
    line: Line,
    /// How much of the stack has stayed open since the line began.
    line_depth: usize,
    /// White space that is owed before the next word, and whether it held a line break.
    gap: Option<bool>,
    anchor: String,
}

/// Tells tag names apart without keeping them.
fn name_hash(name: &[u8]) -> u64 {
    match Tag::named(name) {
        // Any heading's end tag ends any heading.
        Tag::Heading(_) => 1,
        _ => name.iter().fold(2, |hash: u64, &byte| {
            hash.wrapping_mul(257).wrapping_add(byte.into())
        }),
    }
}

impl Builder {
    fn top(&self) -> Open {
        self.stack[self.stack.len() - 1]
    }

    fn take(&mut self, event: CallbackEvent<'_>) {
        let start = &mut self.start;
        match event {
            CallbackEvent::OpenStartTag { name } => {
                name.clone_into(&mut start.name);
                (start.hints, start.has_target) = Default::default();
            }
            CallbackEvent::AttributeName { name } => {
                name.clone_into(&mut start.attribute);
                start.hints.hidden |= name == b"hidden";
                start.has_target |= matches!(name, b"href" | b"onclick");
            }
            CallbackEvent::AttributeValue { value } => {
                start.hints.note(&start.attribute, value);
                self.outline.is_discussion |=
                    start.attribute == b"itemtype" && hints::is_discussion_type(value);
            }
            CallbackEvent::CloseStartTag { self_closing } => self.open(self_closing),
            CallbackEvent::EndTag { name } => self.close(name),
            CallbackEvent::String { value } => match self.top() {
                Open {
                    tag: Tag::Title,
                    mute: false,
                    ..
                } if self.outline.title.is_empty() => {
                    self.outline.title = String::from_utf8_lossy(value)
                        .split_whitespace()
                        .collect::<Vec<_>>()
                        .join(" ");
                }
                Open { tag: Tag::Raw, .. } => {
                    let is_metadata = value.trim_ascii_start().starts_with(b"{");
                    self.outline.is_discussion |= is_metadata && hints::is_discussion_type(value);
                }
                Open {
                    tag: Tag::Title, ..
                }
                | Open { mute: true, .. } => {}
                _ => self.text(&String::from_utf8_lossy(value)),
            },
            _ => {}
        }
    }

    fn open(&mut self, self_closing: bool) {
        let tag = Tag::named(&self.start.name);
        if matches!(tag, Tag::Void | Tag::Implied)
            || (self_closing && matches!(tag, Tag::Inline | Tag::Mute | Tag::Link))
        {
            return;
        }
        if tag.is_block() && !self.top().mute {
            self.end_line();
        }
        self.close_innermost(|open| tag.ends(open.tag), |open| tag.starts_through(open));
        if tag == Tag::Break
            || (self.stack.len() >= MAX_DEPTH && !matches!(tag, Tag::Raw | Tag::Title))
        {
            return;
        }
        let parent = self.top();
        let element = self.outline.elements.len();
        let hints = self.start.hints;
        self.outline.elements.push(Element {
            tag,
            parent: parent.element,
            hints,
        });
        self.stack.push(Open {
            name: name_hash(&self.start.name),
            tag,
            element,
            block: if tag.is_block() {
                element
            } else {
                parent.block
            },
            mute: parent.mute || tag == Tag::Mute || (hints.hidden && !tag.is_block()),
            link: parent.link || (tag == Tag::Link && self.start.has_target),
            preformatted: parent.preformatted || tag == Tag::Preformatted,
        });
    }

    fn close(&mut self, name: &[u8]) {
        let tag = Tag::named(name);
        let name = name_hash(name);
        self.close_innermost(|open| open.name == name, |open| tag.ends_through(open));
        if tag.is_block() && !self.top().mute {
            self.end_line();
        }
    }

    fn close_innermost(&mut self, is_it: impl Fn(&Open) -> bool, passes: impl Fn(Tag) -> bool) {
        let found = self
            .stack
            .iter()
            .rposition(|open| is_it(open) || !passes(open.tag));
        if let Some(depth) = found.filter(|&depth| depth > 0 && is_it(&self.stack[depth])) {
            self.close_to(depth);
        }
    }

    fn close_to(&mut self, depth: usize) {
        if self.stack[depth..]
            .iter()
            .any(|open| open.tag.is_block() && !open.mute)
        {
            self.end_line();
        }
        self.stack.truncate(depth);
        self.line_depth = self.line_depth.min(depth);
        if !self.top().link {
            self.end_anchor();
        }
    }

    fn text(&mut self, text: &str) {
        let top = self.top();
        for c in text.chars() {
            match c {
                '\n' if top.preformatted => self.end_line(),
                '\u{ad}' | '\u{200b}' | '\u{feff}' | '\u{e000}'..='\u{f8ff}' => {}
                _ if c.is_whitespace() || c.is_control() => {
                    self.gap = Some(self.gap == Some(true) || c == '\n')
                }
                _ => self.character(c, top),
            }
        }
    }

    fn character(&mut self, c: char, top: Open) {
        let line = &mut self.line;
        if line.text.is_empty() {
            (self.line_depth, self.gap, line.block) = (self.stack.len(), None, top.block);
        }
        line.element = self.stack[self.line_depth - 1].element;
        // A line break in the source is no space between Chinese characters.
        let spaced = self
            .gap
            .take()
            .is_some_and(|broken| !(broken && is_unspaced(c) && line.text.ends_with(is_unspaced)));
        let columns = usize::from(spaced) + 1 + usize::from(is_unspaced(c));
        let append = |text: &mut String| {
            if spaced {
                text.push(' ');
            }
            text.push(c);
        };
        append(&mut line.text);
        line.width += columns;
        if top.link {
            append(&mut self.anchor);
            line.link_width += columns;
        }
    }

    fn end_line(&mut self) {
        self.end_anchor();
        if !self.line.text.is_empty() {
            self.outline.lines.push(mem::take(&mut self.line));
        }
    }

    fn end_anchor(&mut self) {
        if self.anchor.contains(char::is_alphabetic) && width(&self.anchor) <= MAX_ANCHOR {
            self.outline
                .anchors
                .push(self.anchor.trim_start().to_owned());
        }
        self.anchor.clear();
    }
}
