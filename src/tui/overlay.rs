//! What can stand in front of the panes, one at a time.

use std::borrow::Cow;
use std::path::PathBuf;

use tui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};

use super::action::Action;
use super::panes::groups::Only;
use super::styled::{Styled, styled};
use super::table::fuzzy;
use super::theme::Role;
use super::update::Effect;
use crate::anr::scene::Choice;
use crate::anr::triage::Edit;
use crate::investigation::notes::Topic;
use crate::investigation::notes::merge::{CURSOR, without_cursor};
use crate::investigation::trust::Program;
use crate::report::document::Section;
use crate::source::Wanted;
use crate::source::mark::Plan;
use crate::ticket::{Format, Part, Ticket};

pub enum Overlay {
    Menu(Menu),
    Prompt(Prompt),
    Page(Page),
    Note(NoteEditor),
    /// Why no note can be written. It swallows the words that were meant for the note, which would run as commands.
    Refusal(Page),
    Ticket(Preview),
    Question(Box<Question>),
}

/// What choosing or confirming does.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Do(Action),
    OpenReport(PathBuf, Choice),
    Attach {
        serial: String,
        app: String,
    },
    UseRevision(Wanted),
    /// For the traces.
    UseProcess(String),
    UseTheme(String),
    UseKeymap(String),
    Overwrite(PathBuf),
    ApplyMarkers(Plan),
    /// These three are about the selected group.
    Triage(Edit),
    Ask(Purpose, String),
    PickSameGroup,
    /// This fingerprint is a group of its own again.
    SplitOff(String),
    /// `None` lists every group again.
    Narrow(Option<Only>),
    UseBaseline(Option<String>),
}

/// A list narrowed by typing.
pub struct Menu {
    pub title: &'static str,
    pub items: Vec<(Styled, Command)>,
    pub query: String,
    pub selected: usize,
    /// Makes a command of whatever is typed, for a list that cannot hold every choice.
    pub typed: Option<fn(&str) -> Command>,
}

impl Menu {
    pub fn new(title: &'static str, items: Vec<(Styled, Command)>) -> Self {
        Self { title, items, query: String::new(), selected: 0, typed: None }
    }

    pub fn open(title: &'static str, items: Vec<(Styled, Command)>) -> Overlay {
        Overlay::Menu(Self::new(title, items))
    }

    /// Best first, with the matched characters marked.
    pub fn matching(&self) -> Vec<(Styled, Cow<'_, Command>)> {
        let scored =
            self.items.iter().filter_map(|(text, command)| Some((fuzzy(&text.plain(), &self.query)?, text, command)));
        let mut found: Vec<_> = scored.collect();
        found.sort_by_key(|((score, _), ..)| -score);
        let mut rows: Vec<_> = found
            .into_iter()
            .map(|((_, positions), text, command)| (text.clone().with_matches(&positions), Cow::Borrowed(command)))
            .collect();
        if let Some(typed) = self.typed.filter(|_| !self.query.trim().is_empty()) {
            // A branch or an id must not lose to a subject that happens to have its letters.
            let after = usize::from(rows.first().is_some_and(|(text, _)| text.plain().contains(&self.query)));
            let text = styled(Role::Literal, &self.query).and(Role::Text, "  as typed");
            rows.insert(after, (text, Cow::Owned(typed(&self.query))));
        }
        rows
    }
}

/// One line of input, in place of the hints.
pub struct Prompt {
    pub purpose: Purpose,
    pub input: Box<TextArea<'static>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Filter,
    SaveAs,
    Sql,
    Title,
    AddFile,
    Find,
    TicketLink,
    FixedIn,
}

impl Prompt {
    pub fn open(purpose: Purpose, text: &str) -> Overlay {
        Overlay::Prompt(Self { purpose, input: text_area(text) })
    }

    pub fn label(&self) -> &'static str {
        match self.purpose {
            Purpose::Filter => "/",
            Purpose::Sql => "SQL: ",
            Purpose::Find => "Find a class or a string: ",
            Purpose::Title => "Title: ",
            Purpose::TicketLink => "Ticket: ",
            Purpose::FixedIn => "Fixed in version: ",
            Purpose::AddFile => "Add a file or folder: ",
            Purpose::SaveAs => "Save the ticket as: ",
        }
    }

    pub fn text(&self) -> String {
        self.input.lines().join(" ")
    }
}

/// An editor with the cursor at the end of `text`.
pub fn text_area(text: &str) -> Box<TextArea<'static>> {
    let mut input = TextArea::from(text.split('\n'));
    input.set_cursor_line_style(ratatui::style::Style::default());
    input.move_cursor(CursorMove::Bottom);
    input.move_cursor(CursorMove::End);
    Box::new(input)
}

/// Text to read, and perhaps to agree to.
pub struct Page {
    pub title: String,
    pub lines: Vec<Styled>,
    pub scroll: usize,
    /// A verb, and what it does.
    pub offer: Option<(&'static str, Command)>,
}

impl Page {
    pub fn open(title: impl Into<String>, lines: Vec<Styled>, offer: Option<(&'static str, Command)>) -> Overlay {
        Overlay::Page(Self { title: title.into(), lines, scroll: 0, offer })
    }
}

pub struct NoteEditor {
    pub topic: Topic,
    pub input: Box<TextArea<'static>>,
}

impl NoteEditor {
    pub fn new(topic: Topic, with_cursor: &str) -> Self {
        let (before, after) = with_cursor.split_once(CURSOR).unwrap_or((with_cursor, ""));
        let mut input = text_area(&format!("{before}{}", without_cursor(after)));
        input.set_wrap_mode(WrapMode::WordOrGlyph);
        let row = before.matches('\n').count();
        let column = before.chars().rev().take_while(|&c| c != '\n').count();
        if let (Ok(row), Ok(column)) = (row.try_into(), column.try_into()) {
            input.move_cursor(CursorMove::Jump(row, column));
        }
        Self { topic, input }
    }

    pub fn with_cursor(&self) -> String {
        let DataCursor(row, column) = self.input.cursor();
        let mut lines = self.input.lines().to_vec();
        let at = lines[row].chars().take(column).map(char::len_utf8).sum();
        lines[row].insert(at, CURSOR);
        lines.join("\n")
    }
}

/// Whether to run a program that the checkout names. What needs the answer waits in it.
pub struct Question {
    pub page: Page,
    pub program: Program,
    pub waiting: Effect,
}

/// The ticket's text, beside the list of its parts.
pub struct Preview {
    pub selected: usize,
    pub lines: Vec<Styled>,
    pub scroll: usize,
    pub characters: usize,
}

impl Preview {
    /// Scrolled to the selected part.
    pub fn of(ticket: &Ticket, format: Format, selected: usize) -> Self {
        let text = ticket.render(format);
        let heading = |part: &Part| {
            let section = format.section(&Section { blocks: Vec::new(), ..part.section.clone() });
            section.lines().next().map(str::to_owned)
        };
        let headings: Vec<_> = ticket.parts.iter().map(heading).collect();
        let line = |(at, line): (usize, &str)| {
            if at == 0 || headings.iter().flatten().any(|heading| heading == line) {
                styled(Role::Title, line)
            } else {
                line.split_inclusive('`').enumerate().fold(Styled::default(), |line, (at, piece)| {
                    line.and(if at % 2 == 1 { Role::Literal } else { Role::Text }, piece)
                })
            }
        };
        // The first part is read with the title.
        let heading = headings.get(selected).and_then(Option::as_deref).filter(|_| selected > 0);
        let scroll = text.lines().position(|line| Some(line) == heading).unwrap_or(0);
        Self { selected, lines: text.lines().enumerate().map(line).collect(), scroll, characters: text.chars().count() }
    }
}
