//! A user's or a model's text as lines of styled runs.
//!
//! Markdown becomes styles here, once, and whatever shows a passage writes its runs as plain
//! text. So no tag, link or picture in a reply is ever live.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Passage(pub Vec<Line>);

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[ts(rename = "PassageLine")]
pub struct Line {
    /// How many lists and quotations it lies within.
    pub depth: usize,
    /// A list item's bullet or number.
    pub marker: Option<String>,
    /// One, unless it is a row of a table.
    pub cells: Vec<Vec<Run>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[ts(rename = "PassageRun")]
pub struct Run {
    pub text: String,
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
    /// It holds the words or the amount in question.
    pub marked: bool,
}

/// Deeper nesting would leave no room for the words.
const DEEPEST: usize = 4;

impl Passage {
    /// `marks` are bytes of `text`.
    pub fn as_typed(text: &str, marks: &[Range<usize>]) -> Self {
        let mut writer = Writer::new(text, marks);
        writer.write(text, 0..text.len());
        writer.finish()
    }

    pub fn of_markdown(text: &str, marks: &[Range<usize>]) -> Self {
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        let (mut events, mut writer) =
            (Parser::new_ext(text, options).into_offset_iter(), Writer::new(text, marks));
        for (event, span) in &mut events {
            writer.take(event, span);
        }
        // The parser keeps these to itself, and a reviewer must see all that was said.
        let mut definitions = Vec::from_iter(
            events.reference_definitions().iter().map(|(_, link)| link.span.clone()),
        );
        definitions.sort_by_key(|span| span.start);
        for span in definitions {
            writer.end_line();
            writer.write(&text[span.clone()], span);
        }
        writer.finish()
    }

    /// The words alone, a line for each.
    pub fn text(&self) -> String {
        let cell = |runs: &Vec<Run>| runs.iter().map(|run| run.text.as_str()).collect::<String>();
        let line = |line: &Line| Vec::from_iter(line.cells.iter().map(cell)).join("\t");
        Vec::from_iter(self.0.iter().map(line)).join("\n")
    }

    /// As one paragraph of about `most` letters, from a little before the first mark. Cuts are shown.
    pub fn excerpt(&self, most: usize) -> Self {
        let (plain, mut letters) = (Run::default(), Vec::<(char, &Run)>::new());
        for line in &self.0 {
            letters.extend(line.marker.iter().flat_map(|it| it.chars()).map(|it| (it, &plain)));
            for cell in &line.cells {
                letters.push((' ', &plain));
                letters
                    .extend(cell.iter().flat_map(|run| run.text.chars().map(move |it| (it, run))));
            }
            letters.push((' ', &plain));
        }
        letters.iter_mut().filter(|it| it.0.is_whitespace()).for_each(|it| it.0 = ' ');
        letters.dedup_by(|next, last| next.0 == ' ' && last.0 == ' ');
        letters.pop_if(|last| last.0 == ' ');
        letters.drain(..usize::from(letters.first().is_some_and(|first| first.0 == ' ')));

        let mark = letters.iter().position(|(_, run)| run.marked).unwrap_or(0);
        let start = mark.saturating_sub(most / 3).min(letters.len().saturating_sub(most));
        let end = letters.len().min(start + most);
        let is_space = |place: &usize| letters[*place].0 == ' ';
        let start = (start..mark).find(is_space).filter(|_| start > 0).map_or(start, |it| it + 1);
        let end = (mark.max(start + most / 2)..end)
            .rfind(is_space)
            .filter(|_| end < letters.len())
            .unwrap_or(end);

        let cut =
            |is_cut: bool, sign: &str| is_cut.then(|| Run { text: sign.into(), ..Run::default() });
        let kept = letters[start..end].chunk_by(|a, b| std::ptr::eq(a.1, b.1)).map(|part| Run {
            text: part.iter().map(|(letter, _)| letter).collect(),
            ..part[0].1.clone()
        });
        let runs =
            cut(start > 0, "[…] ").into_iter().chain(kept).chain(cut(end < letters.len(), " […]"));
        Self(vec![Line { cells: vec![runs.collect()], ..Line::default() }])
    }
}

struct Writer<'a> {
    source: &'a str,
    marks: &'a [Range<usize>],
    lines: Vec<Line>,
    line: Line,
    /// The tags that are open, the innermost last.
    open: Vec<Tag<'a>>,
}

impl<'a> Writer<'a> {
    fn new(source: &'a str, marks: &'a [Range<usize>]) -> Self {
        Self { source, marks, lines: Vec::new(), line: Line::default(), open: Vec::new() }
    }

    fn take(&mut self, event: Event<'a>, span: Range<usize>) {
        match event {
            Event::Start(tag) => {
                match tag {
                    Tag::List(_) | Tag::CodeBlock(_) | Tag::Table(_) => self.end_line(),
                    Tag::TableCell => self.line.cells.push(Vec::new()),
                    Tag::Item => {
                        self.end_line();
                        // The number as it was written, which Markdown would count anew.
                        let written = self.source[span].split_whitespace().next();
                        let number =
                            written.filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
                        self.line.marker = Some(number.unwrap_or("•").into());
                    }
                    _ => {}
                }
                self.open.push(tag);
            }
            Event::End(end) => {
                use TagEnd::*;
                if !matches!(end, Emphasis | Strong | Strikethrough | Link | Image | TableCell) {
                    self.end_line();
                }
                if let Some(
                    Tag::Link { link_type, dest_url, title, .. }
                    | Tag::Image { link_type, dest_url, title, .. },
                ) = self.open.pop()
                    && link_type == LinkType::Inline
                {
                    self.write(&format!(" ({})", format!("{dest_url} {title}").trim()), span);
                }
            }
            Event::Code(code) => {
                self.open.push(Tag::HtmlBlock);
                self.write(&code, span);
                self.open.pop();
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.write(&text, span)
            }
            // Chatbots mean their line breaks, as in a letter's closing.
            Event::SoftBreak | Event::HardBreak => self.write("\n", span.start..span.start),
            _ => {
                self.write(self.source[span.clone()].trim_end(), span);
                self.end_line();
            }
        }
    }

    /// `span` is where `text` came from. Unless it stands there letter for letter, it is marked whole or not at all.
    fn write(&mut self, text: &str, span: Range<usize>) {
        let within = |test: fn(&Tag) -> bool| self.open.iter().any(test);
        let style = Run {
            bold: within(|tag| matches!(tag, Tag::Strong | Tag::Heading { .. } | Tag::TableHead)),
            italic: within(|tag| matches!(tag, Tag::Emphasis)),
            struck: within(|tag| matches!(tag, Tag::Strikethrough)),
            code: within(|tag| matches!(tag, Tag::CodeBlock(_) | Tag::HtmlBlock)),
            ..Run::default()
        };
        let touches = |part: &Range<usize>| {
            self.marks.iter().any(|mark| mark.start.max(part.start) < mark.end.min(part.end))
        };
        let parts = match self.source[span.clone()].find(text) {
            None => vec![(text, touches(&span))],
            Some(offset) => {
                let whole = span.start + offset..span.start + offset + text.len();
                let mut cuts = vec![whole.start, whole.end];
                let ends = self.marks.iter().flat_map(|mark| [mark.start, mark.end]);
                cuts.extend(
                    ends.filter(|end| whole.contains(end) && self.source.is_char_boundary(*end)),
                );
                cuts.sort_unstable();
                cuts.dedup();
                let part =
                    |cut: &[usize]| (&self.source[cut[0]..cut[1]], touches(&(cut[0]..cut[1])));
                cuts.windows(2).map(part).collect()
            }
        };
        let mut runs = self.line.cells.pop().unwrap_or_default();
        for (text, marked) in parts {
            let run = Run { marked, ..style.clone() };
            let looks = |run: &Run| (run.bold, run.italic, run.struck, run.code, run.marked);
            match runs.last_mut().filter(|last| looks(last) == looks(&run)) {
                Some(last) => last.text.push_str(text),
                None => runs.push(Run { text: text.into(), ..run }),
            }
        }
        self.line.cells.push(runs);
    }

    fn end_line(&mut self) {
        let mut line = std::mem::take(&mut self.line);
        if let Some(last) = line.cells.last_mut().and_then(|runs| runs.last_mut()) {
            last.text.truncate(last.text.trim_end_matches('\n').len());
        }
        let nests = |tag: &&Tag| matches!(tag, Tag::Item | Tag::BlockQuote(_));
        line.depth = self.open.iter().filter(nests).count().min(DEEPEST);
        if line.marker.is_some() || !line.cells.is_empty() {
            line.cells.resize_with(line.cells.len().max(1), Vec::new);
            self.lines.push(line);
        }
    }

    fn finish(mut self) -> Passage {
        self.end_line();
        Passage(self.lines)
    }
}
