//! A report as headings, sentences and tables, before any syntax.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::base::text::{Prose, counted, linked, lit, printable, prose};

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub title: Prose,
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// Empty for the opening, which stands under the document's title.
    pub title: String,
    pub blocks: Vec<Block>,
    /// Closed until the reader opens it, in a format that can do that.
    pub is_folded: bool,
}

#[derive(Clone, Debug)]
pub enum Block {
    Heading(Prose),
    Paragraph(Prose),
    Bullets(Vec<Prose>),
    Table {
        head: Vec<ColumnHead>,
        rows: Vec<Vec<Prose>>,
    },
    /// The user's own words, which stay text.
    Quote(Vec<String>),
    Code {
        language: &'static str,
        lines: Vec<String>,
    },
}

impl Block {
    pub fn quote(text: &str) -> Self {
        Self::Quote(text.trim_end().lines().map(str::to_owned).collect())
    }
}

#[derive(Clone, Debug)]
pub struct ColumnHead {
    pub title: Prose,
    pub align: Align,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// A column of words.
pub fn left(title: impl Into<Prose>) -> ColumnHead {
    ColumnHead { title: title.into(), align: Align::Left }
}

/// A column of figures.
pub fn right(title: impl Into<Prose>) -> ColumnHead {
    ColumnHead { title: title.into(), align: Align::Right }
}

impl Document {
    pub fn new(title: Prose, sections: impl IntoIterator<Item = Section>) -> Self {
        Self { title, sections: sections.into_iter().filter(|section| !section.blocks.is_empty()).collect() }
    }
}

/// Each method adds nothing when it is given nothing, so that callers need not check.
impl Section {
    pub fn new(title: &str) -> Self {
        Self { title: title.to_owned(), ..Self::default() }
    }

    pub fn with(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.blocks.extend(blocks);
        self
    }

    pub fn heading(self, text: impl Into<Prose>) -> Self {
        self.with([Block::Heading(text.into())])
    }

    pub fn paragraph(self, text: impl Into<Prose>) -> Self {
        self.paragraphs([text.into()])
    }

    pub fn paragraphs(self, texts: impl IntoIterator<Item = Prose>) -> Self {
        self.with(texts.into_iter().map(Block::Paragraph))
    }

    pub fn bullets(mut self, items: impl IntoIterator<Item = Prose>) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        if !items.is_empty() {
            self.blocks.push(Block::Bullets(items));
        }
        self
    }

    pub fn table(mut self, head: impl Into<Vec<ColumnHead>>, rows: impl IntoIterator<Item = Vec<Prose>>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        if !rows.is_empty() {
            self.blocks.push(Block::Table { head: head.into(), rows });
        }
        self
    }

    pub fn code(mut self, language: &'static str, lines: Vec<String>) -> Self {
        if !lines.is_empty() {
            self.blocks.push(Block::Code { language, lines });
        }
        self
    }
}

/// A cell that is all input.
pub fn code(text: impl std::fmt::Display) -> Prose {
    lit(text).into()
}

/// A line of the user's, in which the words that markdown, HTML or a tracker would act on are code. Code mentions nobody.
pub fn as_text(line: &str) -> Prose {
    let line = printable(line);
    let is_a_rule = line.chars().all(|c| " -=+".contains(c));
    let word = |word: &str| {
        let is_a_link = word.contains("://") || word.contains("www.") || word.starts_with("GH-");
        let is_an_emoji = word.starts_with(':') && word.len() > 2;
        let is_markup = is_a_rule || is_a_link || is_an_emoji || word.contains(|c| "<>&@#*_~[]`\\|$".contains(c));
        if is_markup && !word.is_empty() { lit(word) } else { word.to_owned() }
    };
    line.split(' ').map(word).collect::<Vec<_>>().join(" ").into()
}

/// The line that counts what a list left out.
pub fn more(count: usize, shown: usize, noun: &str) -> Option<Prose> {
    (count > shown).then(|| prose!("And {}. The JSON has them all.", counted(count - shown, &format!("more {noun}"))))
}

/// The label is shown as code. An address that is no web page's is left out.
pub fn link(label: impl std::fmt::Display, address: Option<&str>) -> Prose {
    const ENDS_A_LINK: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'(')
        .add(b')')
        .add(b'<')
        .add(b'>')
        .add(b'"')
        .add(b'`')
        .add(b'\\')
        .add(b'|')
        .add(b'[')
        .add(b']')
        .add(b'{')
        .add(b'}');
    match address.filter(|address| address.starts_with("https://") || address.starts_with("http://")) {
        Some(address) => linked(label, utf8_percent_encode(address, ENDS_A_LINK)).into(),
        None => code(label),
    }
}
