//! What HTML's tags mean for text: which ones break a line, which hide it, and which end one
//! another.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Inline,
    Link,
    Block,
    Article,
    Paragraph,
    Heading(u8),
    Preformatted,
    List,
    Item,
    Table,
    Row,
    Cell,
    /// A block that is never the main text, such as `nav`.
    Furniture,
    Title,
    /// Scripts and the like, whose content is not markup.
    Raw,
    /// Controls and graphics, whose text is not read.
    Mute,
    Break,
    /// Has no content and no end tag.
    Void,
    /// Browsers open and close these themselves, wherever the tags stand.
    Implied,
}

impl Tag {
    pub fn named(name: &[u8]) -> Self {
        match name {
            b"a" => Self::Link,
            b"div" | b"section" | b"main" | b"blockquote" | b"center" | b"form" | b"fieldset"
            | b"figure" | b"details" | b"summary" | b"caption" | b"header" | b"hgroup"
            | b"address" | b"legend" => Self::Block,
            b"article" => Self::Article,
            b"p" => Self::Paragraph,
            [b'h', level @ b'1'..=b'6'] => Self::Heading(level - b'0'),
            b"pre" | b"xmp" => Self::Preformatted,
            b"ul" | b"ol" | b"dl" => Self::List,
            b"li" | b"dt" | b"dd" => Self::Item,
            b"table" => Self::Table,
            b"tr" => Self::Row,
            b"td" | b"th" => Self::Cell,
            b"nav" | b"aside" | b"footer" | b"menu" | b"dialog" | b"figcaption" | b"marquee" => {
                Self::Furniture
            }
            b"title" => Self::Title,
            b"script" | b"style" | b"noscript" | b"iframe" | b"textarea" | b"noembed" => Self::Raw,
            b"svg" | b"select" | b"button" | b"label" | b"template" | b"video" | b"audio"
            | b"canvas" | b"object" | b"rt" | b"rp" | b"annotation" | b"noframes" | b"datalist" => {
                Self::Mute
            }
            b"br" | b"hr" => Self::Break,
            b"img" | b"meta" | b"link" | b"input" | b"area" | b"base" | b"col" | b"embed"
            | b"source" | b"track" | b"wbr" | b"param" | b"frame" => Self::Void,
            b"html" | b"head" | b"body" | b"tbody" | b"thead" | b"tfoot" => Self::Implied,
            _ => Self::Inline,
        }
    }

    pub fn is_block(self) -> bool {
        !matches!(
            self,
            Self::Inline
                | Self::Link
                | Self::Title
                | Self::Raw
                | Self::Mute
                | Self::Void
                | Self::Implied
        )
    }

    /// Whether this start tag ends an element of the type `open`, whose end tag may be left out.
    pub fn ends(self, open: Self) -> bool {
        match self {
            Self::Link | Self::Item | Self::Row | Self::Cell => self == open,
            _ => self.is_block() && self != Self::Break && open == Self::Paragraph,
        }
    }

    /// Whether the search for the element that this start tag ends goes on past `open`.
    pub fn starts_through(self, open: Self) -> bool {
        match self {
            Self::Item => open != Self::List && self.ends_through(open),
            Self::Row | Self::Cell => open != Self::Table,
            Self::Link => !open.is_block(),
            _ => self.is_block() && !open.is_block() && open != Self::Mute,
        }
    }

    /// Whether this end tag also ends an `open` element inside its own.
    pub fn ends_through(self, open: Self) -> bool {
        match self {
            Self::Table => true,
            Self::Row | Self::Cell => open != Self::Table,
            Self::Inline => !open.is_block(),
            _ => !matches!(open, Self::Table | Self::Cell),
        }
    }
}
