//! The question before a checkout's program is run.

use crossterm::event::{KeyCode, KeyEvent};

use super::Effect;
use crate::investigation::trust::{Program, Setting};
use crate::tui::overlay::{Overlay, Page, Question};
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::theme::Role;

pub fn ask(state: &mut State, program: Program, waiting: Effect) {
    let otherwise = match program.setting {
        Setting::TraceProcessor => "Without it, traces are read as in any other folder.",
        Setting::Editor => "Without it, your own editor is opened.",
    };
    let lines = vec![
        styled(Role::Literal, program.file.display()).and(Role::Text, format!(" sets {} to:", program.setting)),
        Styled::default(),
        styled(Role::Warning, &program.command),
        Styled::default(),
        styled(Role::Text, format!("It would run with your rights. {otherwise}")),
        styled(Role::Text, "Run it? y and n are remembered, in trusted.json in defrost's data folder."),
    ];
    let page = Page { title: "This checkout names a program".to_owned(), lines, scroll: 0, offer: None };
    state.overlay = Some(Overlay::Question(Question { page, program, waiting }.into()));
}

pub fn key(state: &mut State, question: Question, key: KeyEvent) -> Option<Effect> {
    let may_run = match key.code {
        KeyCode::Char('y') | KeyCode::Enter => true,
        KeyCode::Char('n') | KeyCode::Esc => false,
        KeyCode::Char('q') => return Some(Effect::Quit),
        _ => {
            state.overlay = Some(Overlay::Question(question.into()));
            return None;
        }
    };
    state.request.decide(question.program.setting, may_run);
    if key.code != KeyCode::Esc {
        state.answer = Some((question.program, may_run));
    }
    Some(question.waiting)
}
