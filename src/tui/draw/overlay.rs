//! Menus, prompts and pages, over the panes.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::widgets::Widget;

use super::Canvas;
use crate::base::units::grouped;
use crate::tui::layout;
use crate::tui::overlay::{Menu, NoteEditor, Overlay, Page, Preview, Prompt};
use crate::tui::styled::{Styled, styled};
use crate::tui::theme::Role;

fn centred(screen: Rect, width: usize, height: usize) -> Rect {
    let length = |wanted: usize| Constraint::Length(u16::try_from(wanted).unwrap_or(u16::MAX));
    layout::bands(screen)[1].centered(length(width), length(height))
}

/// A page's box, the room inside it, and its lines wrapped to that.
pub fn page_rows(page: &Page, screen: Rect) -> (Rect, Rect, Vec<Styled>) {
    let widest = page.lines.iter().map(Styled::width).max().unwrap_or(0).max(page.title.len()).min(116);
    let text_area = |area| layout::inside(area).inner(Margin::new(1, 0));
    let width = text_area(centred(screen, widest + 4, usize::MAX)).width;
    let rows: Vec<_> = page.lines.iter().flat_map(|line| line.clone().wrap(width.into(), 2)).collect();
    let area = centred(screen, widest + 4, rows.len() + 2);
    (area, text_area(area), rows)
}

impl Canvas<'_> {
    pub(super) fn overlay(&mut self, overlay: &Overlay, footer: Rect) {
        match overlay {
            Overlay::Menu(menu) => self.menu(menu),
            Overlay::Prompt(prompt) => self.prompt(prompt, footer),
            Overlay::Page(page) | Overlay::Refusal(page) => self.page(page),
            Overlay::Note(editor) => self.note(editor),
            Overlay::Question(question) => self.page(&question.page),
            Overlay::Ticket(preview) => self.ticket(preview),
        }
    }

    fn menu(&mut self, menu: &Menu) {
        let area = centred(self.state.screen, 100, menu.items.len().min(18) + 3);
        let items = menu.matching();
        self.clear(area);
        self.frame(
            area,
            true,
            styled(Role::Title, menu.title),
            [Styled::default(), styled(Role::Muted, format!("{}/{}", items.len(), menu.items.len()))],
        );
        let inside = layout::inside(area);
        self.line(inside, 0, &styled(Role::Key, " › ").and(Role::Text, &menu.query).and(Role::Selection, " "));
        let first = (menu.selected + 2).saturating_sub(inside.height.into());
        for (at, (text, _)) in items.into_iter().enumerate().skip(first).take(inside.height.into()) {
            let line = styled(Role::Text, " ").then(text).fit(inside.width.into());
            if at == menu.selected {
                self.selection(inside, at - first + 1, line)
            } else {
                self.line(inside, at - first + 1, &line)
            }
        }
    }

    fn prompt(&mut self, prompt: &Prompt, area: Rect) {
        let label = styled(Role::Key, format!(" {}", prompt.label())).fit(usize::from(area.width) / 2);
        let taken = area.width.min(label.width() as u16);
        self.clear(area);
        self.line(area, 0, &label);
        let rest = Rect { x: area.x + taken, width: area.width - taken, ..area };
        if !rest.is_empty() {
            prompt.input.render(rest, self.buffer);
        }
    }

    fn note(&mut self, editor: &NoteEditor) {
        let has_failed = self.state.drafts.iter().any(|draft| draft.is_on(&editor.topic) && draft.failure.is_some());
        let area = centred(self.state.screen, 90, 12);
        self.clear(area);
        self.frame(
            area,
            true,
            styled(Role::Title, "Note").and(Role::Muted, " · ").and(Role::Text, &editor.topic.about),
            [Styled::default(), styled(Role::Danger, if has_failed { "not saved" } else { "" })],
        );
        if !area.is_empty() {
            editor.input.render(layout::inside(area), self.buffer);
        }
    }

    fn ticket(&mut self, preview: &Preview) {
        let Some(ticket) = &self.state.ticket else { return };
        let area = layout::bands(self.state.screen)[1];
        let [list, text] =
            Layout::horizontal([Constraint::Length((area.width / 3).min(38)), Constraint::Fill(1)]).areas(area);
        self.clear(area);
        self.frame(list, true, styled(Role::Title, "Sections"), Default::default());
        let inside = layout::inside(list);
        let format = self.state.settings.ticket_format;
        let size = format!("{} of {} characters", grouped(preview.characters as u64), grouped(format.longest() as u64));
        for (y, (at, part)) in ticket
            .parts
            .iter()
            .enumerate()
            .skip((preview.selected + 1).saturating_sub(inside.height.into()))
            .enumerate()
        {
            let line = styled(Role::Good, if part.is_chosen { " [x] " } else { " [ ] " })
                .and(Role::Text, part.name())
                .fit(inside.width.into());
            if at == preview.selected { self.selection(inside, y, line) } else { self.line(inside, y, &line) }
        }
        self.frame(
            text,
            false,
            styled(Role::Text, "Ticket").and(Role::Muted, " · ").and(Role::Literal, format.name()),
            [Styled::default(), styled(Role::Muted, size)],
        );
        let inside = layout::inside(text).inner(Margin::new(1, 0));
        let rows = preview.lines.iter().skip(preview.scroll).flat_map(|line| line.clone().wrap(inside.width.into(), 2));
        self.lines(inside, &rows.take(inside.height.into()).collect::<Vec<_>>());
    }

    fn page(&mut self, page: &Page) {
        let (area, inside, rows) = page_rows(page, self.state.screen);
        let shown = rows.len().min(page.scroll + usize::from(inside.height));
        let position =
            if rows.len() > inside.height.into() { format!("{shown} of {} lines", rows.len()) } else { String::new() };
        self.clear(area);
        self.frame(area, true, styled(Role::Title, &page.title), [Styled::default(), styled(Role::Muted, position)]);
        self.lines(inside, &rows[page.scroll.min(shown)..shown]);
    }
}
