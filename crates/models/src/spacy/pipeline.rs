//! Loads a pipeline's components and runs a batch of pieces through them.

use termsift_input::error::Result;
use termsift_language::dependency::{ParsedSentence, ParsedWord};

use super::{
    arcs::ArcFinder,
    encoder::Encoder,
    folder::Folder,
    lexeme::{Lexeme, Token},
    pieces::Piece,
    segmenter::Segmenter,
    tagger::Tagger,
    tokenizer::Tokenizer,
    transitions::Link,
    upos::{UposRules, Word},
};

enum Splitter {
    Unspaced(Box<Segmenter>),
    Spaced(Box<Tokenizer>),
}

impl Splitter {
    fn load(folder: &Folder) -> Result<Self> {
        Ok(if folder.language.pack().is_spaced {
            Splitter::Spaced(folder.read("tokenizer", Tokenizer::decode)?.into())
        } else {
            Splitter::Unspaced(Segmenter::load(folder)?.into())
        })
    }

    fn split(&self, text: &str) -> Vec<Token> {
        match self {
            Splitter::Unspaced(segmenter) => segmenter.split(text),
            Splitter::Spaced(tokenizer) => tokenizer.split(text),
        }
    }
}

pub struct Pipeline {
    splitter: Splitter,
    encoder: Encoder,
    tagger: Tagger,
    arcs: ArcFinder,
    upos: UposRules,
}

impl Pipeline {
    pub fn load(folder: &Folder) -> Result<Self> {
        let (splitter, encoder) = rayon::join(|| Splitter::load(folder), || Encoder::load(folder));
        let splitter = splitter?;
        let encoder = encoder?;
        let tagger = Tagger::load(folder, encoder.width())?;
        let arcs = ArcFinder::load(folder, encoder.width())?;
        let upos = folder.read("attribute_ruler/patterns", |bytes| {
            UposRules::decode(bytes, &tagger.tags)
        })?;
        Ok(Pipeline {
            splitter,
            encoder,
            tagger,
            arcs,
            upos,
        })
    }

    /// The sentences of each piece.
    pub fn parse(&self, pieces: &[Piece]) -> Vec<Vec<ParsedSentence>> {
        let tokens: Vec<_> = pieces
            .iter()
            .map(|piece| self.splitter.split(piece.text))
            .collect();
        let lexemes: Vec<_> = pieces
            .iter()
            .zip(&tokens)
            .map(|(piece, tokens)| lexemes(piece.text, tokens))
            .collect();
        let encoded = self.encoder.encode(&lexemes);
        let mut tags = self.tagger.tag(&encoded).into_iter();
        let trees = self.arcs.find(&encoded, tokens.iter().map(Vec::len));
        let lines = pieces.iter().zip(&tokens).zip(&trees);
        lines
            .map(|((piece, tokens), trees)| self.assemble(piece, tokens, trees, &mut tags))
            .collect()
    }

    fn assemble(
        &self,
        piece: &Piece,
        tokens: &[Token],
        trees: &[Vec<Link>],
        tags: impl Iterator<Item = usize>,
    ) -> Vec<ParsedSentence> {
        let words = tokens.iter().zip(trees.iter().flatten()).zip(tags);
        let words: Vec<_> = words
            .map(|((token, link), tag)| Word {
                text: &piece.text[token.span.clone()],
                tag,
                relation: link.label,
            })
            .collect();
        let mut places = 0..;
        let parsed = |(link, at): (&Link, usize)| ParsedWord {
            span: piece.offset + tokens[at].span.start..piece.offset + tokens[at].span.end,
            upos: self.upos.upos(&words, at).into(),
            xpos: self.tagger.tags[words[at].tag].clone(),
            head: link.head,
            relation: link.label.into(),
        };
        trees
            .iter()
            .map(|links| links.iter().zip(&mut places).map(parsed).collect())
            .collect()
    }
}

fn lexemes<'a>(text: &'a str, tokens: &[Token]) -> Vec<Lexeme<'a>> {
    let lexeme = |token: &Token| Lexeme {
        text: &text[token.span.clone()],
        norm: token.norm,
        space_after: text[token.span.end..].starts_with(char::is_whitespace),
    };
    tokens.iter().map(lexeme).collect()
}
