//! Chooses a page's main text. Lines of prose count for the elements around them and lines of links
//! against; the element with the best balance is the body, and its lines are kept, less the
//! furniture inside it.

use super::{
    hints,
    outline::{Line, Outline},
    tags::Tag,
};
use crate::wrap::ends_sentence;

/// What a column counts for in a line that is no sentence, such as a label or a date.
const LABEL: f32 = 0.3;
/// What prose counts for above the title, or far below it.
const OUT_OF_PLACE: f32 = 0.3;
/// Columns of links and furniture below the title at which prose is halfway to out of place.
const FAR: f32 = 2000.0;
/// What an element counts for inside each piece of furniture. It is not zero, since pages misname
/// their wrappers.
const IN_FURNITURE: f32 = 0.2;
/// What an element counts for when its name says that it is the article.
const NAMED_CONTENT: f32 = 1.3;
/// A child with this share of the body's prose is its core.
const DOMINANT: f32 = 0.75;
/// Columns of prose from which an article is under way, so that a heading such as "Related" can end
/// it.
const UNDER_WAY: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Sentence,
    Label,
    Links,
    /// The title, a notice, or what follows the article.
    Aside,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    prose: f32,
    links: f32,
    /// The child container with the most prose.
    largest: Option<usize>,
}

struct Page<'a> {
    outline: &'a Outline,
    title: Option<usize>,
    /// A thread's replies are part of its text, whereas an article's comments are not.
    is_discussion: bool,
    /// By element.
    is_furniture: Vec<bool>,
    trust: Vec<f32>,
    /// By line.
    roles: Vec<Role>,
}

/// The main text, without the line `title`.
pub fn select(outline: &Outline, title: Option<usize>, is_discussion: bool) -> String {
    let roles = outline.lines.iter().map(role).collect();
    let mut page = Page {
        outline,
        title,
        is_discussion,
        is_furniture: Vec::new(),
        trust: Vec::new(),
        roles,
    };
    page.find_furniture();
    if let Some(title) = title {
        page.roles[title] = Role::Aside;
    }
    if !is_discussion {
        page.set_aside_what_follows();
    }
    let tallies = page.tallies();
    let body = page.body(&tallies);
    // The best of the furniture is no text, unless there is so much of it that it must be misnamed.
    if page.trust[body] < 1.0 && tallies[body].prose < UNDER_WAY as f32 {
        return String::new();
    }
    let mut kept = page.lines_of(page.core(body, &tallies), &tallies);
    // The lead often stands apart, between the title and the core.
    let lead = title.unwrap_or(0)..kept.first().copied().unwrap_or(0);
    let is_lead = |index: &usize| {
        lead.contains(index)
            && page.roles[*index] == Role::Sentence
            && outline.lines[*index].width >= UNDER_WAY
    };
    kept.splice(
        ..0,
        page.lines_of(body, &tallies).into_iter().filter(is_lead),
    );
    page.trim(&mut kept);
    kept.iter()
        .map(|&index| outline.lines[index].text.as_str())
        .collect::<Vec<_>>()
        .join("\n")
}

fn role(line: &Line) -> Role {
    if line.link_width * 10 > line.width * 6 && line.width - line.link_width < 40 {
        Role::Links
    } else if hints::is_notice(&line.text) {
        Role::Aside
    } else if ends_sentence(&line.text)
        || line.text.contains(['，', '。', '；'])
        || line.width > 100
    {
        Role::Sentence
    } else {
        Role::Label
    }
}

impl Page<'_> {
    fn find_furniture(&mut self) {
        let Outline {
            elements, lines, ..
        } = self.outline;
        let mut holds_title = vec![false; elements.len()];
        let mut element = self.title.map_or(0, |line| lines[line].element);
        let mut title_is_in_article = false;
        while element > 0 {
            holds_title[element] = true;
            title_is_in_article |= elements[element].tag == Tag::Article;
            element = elements[element].parent;
        }
        for (index, element) in elements.iter().enumerate() {
            let is_other_article =
                element.tag == Tag::Article && title_is_in_article && !element.hints.content;
            let is_furniture = element.tag == Tag::Furniture
                || element.hints.hidden
                || element.hints.furniture
                || (!self.is_discussion && (element.hints.comment || is_other_article));
            let inherited = self.trust.get(element.parent).copied().unwrap_or(1.0);
            let is_furniture = is_furniture && !holds_title[index];
            self.is_furniture.push(is_furniture);
            self.trust.push(if is_furniture {
                inherited * IN_FURNITURE
            } else {
                inherited
            });
        }
    }

    /// Sets aside what comes after a heading such as "Related articles". The article resumes in its
    /// own container, or with a longer run of paragraphs, which shows that only its summary came
    /// before. Teasers have a container each.
    fn set_aside_what_follows(&mut self) {
        let Outline {
            elements, lines, ..
        } = self.outline;
        let Some(title) = self.title else { return };
        let container = |index: usize| elements[lines[index].block].parent;
        let is_prose = |index: &usize| {
            self.roles[*index] == Role::Sentence && self.trust[lines[*index].element] == 1.0
        };
        let prose: Vec<usize> = (title + 1..lines.len()).filter(is_prose).collect();
        let mut starts_run = vec![0; lines.len()];
        for run in prose
            .chunk_by(|&a, &b| container(a) == container(b))
            .filter(|run| run.len() >= 3)
        {
            starts_run[run[0]] = run.iter().map(|&index| lines[index].width).sum();
        }
        let mut seen = 0;
        let mut own = 0;
        let mut ended = false;
        for (index, line) in lines.iter().enumerate().skip(title + 1) {
            let resumes = container(index) == own || line.block == own || starts_run[index] > seen;
            if (!ended || resumes) && prose.binary_search(&index).is_ok() {
                (seen, own, ended) = (seen + line.width, container(index), false);
            }
            ended |= seen >= UNDER_WAY && hints::ends_article(&line.text);
            if ended && self.roles[index] != Role::Links {
                self.roles[index] = Role::Aside;
            }
        }
    }

    fn tallies(&self) -> Vec<Tally> {
        let Outline {
            elements, lines, ..
        } = self.outline;
        let mut tallies = vec![Tally::default(); elements.len()];
        let mut distance = 0.0;
        for (index, (line, &role)) in lines.iter().zip(&self.roles).enumerate() {
            let place = match self.title {
                Some(title) if index < title => OUT_OF_PLACE,
                Some(_) if !self.is_discussion => {
                    OUT_OF_PLACE + (1.0 - OUT_OF_PLACE) / (1.0 + distance / FAR)
                }
                _ => 1.0,
            };
            let prose = (line.width - line.link_width) as f32 * place;
            let tally = &mut tallies[line.element];
            match role {
                Role::Sentence => tally.prose += prose,
                Role::Label => tally.prose += prose * LABEL,
                Role::Links => tally.links += line.width as f32 * place,
                Role::Aside => {}
            }
            if self.title.is_some_and(|title| index > title)
                && (role == Role::Links || self.trust[line.element] < 1.0)
            {
                distance += line.width as f32;
            }
        }
        for (index, element) in elements
            .iter()
            .enumerate()
            .skip(1)
            .rev()
            .filter(|(index, _)| !self.is_furniture[*index])
        {
            let Tally { prose, links, .. } = tallies[index];
            let is_container = matches!(
                element.tag,
                Tag::Block | Tag::Article | Tag::Table | Tag::Row | Tag::Cell | Tag::Inline
            );
            if is_container
                && tallies[element.parent]
                    .largest
                    .is_none_or(|largest| tallies[largest].prose <= prose)
            {
                tallies[element.parent].largest = Some(index);
            }
            tallies[element.parent].prose += prose;
            tallies[element.parent].links += links;
        }
        tallies
    }

    /// The element with the greatest prose² / (prose + links / 2).
    fn body(&self, tallies: &[Tally]) -> usize {
        let elements = &self.outline.elements;
        let score = |index: usize| {
            let Tally { prose, links, .. } = tallies[index];
            let named = if elements[index].hints.content && !self.is_discussion {
                NAMED_CONTENT
            } else {
                1.0
            };
            prose * prose / (prose + links / 2.0 + 1.0) * self.trust[index] * named
        };
        (0..elements.len())
            .max_by(|&a, &b| score(a).total_cmp(&score(b)))
            .unwrap_or(0)
    }

    /// The innermost element that holds most of the body's prose.
    fn core(&self, mut body: usize, tallies: &[Tally]) -> usize {
        let enough = tallies[body].prose * if self.is_discussion { 0.95 } else { DOMINANT };
        while let Some(child) = tallies[body]
            .largest
            .filter(|&child| tallies[child].prose > enough)
        {
            body = child;
        }
        body
    }

    fn lines_of(&self, body: usize, tallies: &[Tally]) -> Vec<usize> {
        let Outline {
            elements, lines, ..
        } = self.outline;
        let mut is_kept = vec![false; elements.len()];
        is_kept[body] = true;
        for (index, element) in elements.iter().enumerate().skip(body + 1) {
            let is_link_list = tallies[index].links > tallies[index].prose + 60.0;
            is_kept[index] = is_kept[element.parent] && !self.is_furniture[index] && !is_link_list;
        }
        let is_text = |index: usize| matches!(self.roles[index], Role::Sentence | Role::Label);
        (0..lines.len())
            .filter(|&index| is_kept[lines[index].element] && is_text(index))
            .collect()
    }

    /// Drops the labels above the title, and the loose ones before the first sentence and after the
    /// last.
    fn trim(&self, kept: &mut Vec<usize>) {
        let Outline {
            elements, lines, ..
        } = self.outline;
        let is_sentence = |index: &&usize| self.roles[**index] == Role::Sentence;
        let (Some(&first), Some(&last)) = (
            kept.iter().find(is_sentence),
            kept.iter().rfind(is_sentence),
        ) else {
            return;
        };
        let sentences: usize = kept
            .iter()
            .filter(is_sentence)
            .map(|&index| lines[index].width)
            .sum();
        let is_loose = |index: usize| {
            let block = lines[index].block;
            let nearest = lines[index.clamp(first, last)].block;
            let is_beside = block == nearest
                || (elements[block].parent == elements[nearest].parent
                    && elements[block].tag == elements[nearest].tag);
            let is_bare = matches!(elements[block].tag, Tag::Block | Tag::Article) && !is_beside;
            is_bare || (index < first && self.title.is_some_and(|title| index < title))
        };
        // A glossary or a price list is mostly labels, and they are its text.
        if kept
            .iter()
            .filter(|&&index| is_loose(index))
            .map(|&index| lines[index].width)
            .sum::<usize>()
            < sentences
        {
            kept.retain(|&index| !is_loose(index));
        }
    }
}
