//! Attaching to a phone, asking it for evidence, and taking in what it sends.

use std::sync::Arc;

use super::{Effect, evidence, lists, navigate};
use crate::base::error::Result;
use crate::base::text::counted;
use crate::device::{App, Attached, Saved};
use crate::input::{self, Kind};
use crate::investigation::Update;
use crate::investigation::live::{Attachment, LiveNews, Take, Taken};
use crate::report::finding::Target;
use crate::tui::device::{Device, MOST_READINGS, Presence, UnderWay};
use crate::tui::jobs::{DeviceJob, Job};
use crate::tui::overlay::{Command, Menu, Overlay};
use crate::tui::panes::{Pane, View};
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::theme::Role;

/// Growth takes this many dumps to tell. Until then the user is left at the chart.
const DUMPS_FOR_A_VERDICT: usize = 3;

pub enum DeviceMessage {
    Phones(Vec<Attached>),
    /// With the phone's serial.
    Attached(String, Result<Attachment>),
    News(LiveNews),
    Step(Take, String),
    Taken(Take, Result<Taken>),
}

fn run(job: DeviceJob) -> Option<Effect> {
    Some(Effect::Run(Job::Device(job)))
}

pub fn attach(state: &mut State, serial: String, app: Option<String>) -> Option<Effect> {
    state.tell(format!("Attaching to {serial}…"));
    run(DeviceJob::Attach { serial, app })
}

pub fn take(state: &mut State, take: Take) -> Option<Effect> {
    let Some(device) = &mut state.device else {
        state.complain("No phone is attached. Start defrost with no path to pick one.");
        return None;
    };
    if device.under_way.iter().any(|it| it.take == take) {
        if take == Take::Trace {
            device.live.end_trace();
        } else {
            state.complain("That is under way already.");
        }
        return None;
    }
    device.under_way.push(UnderWay { take, step: "Asking the phone".to_owned() });
    device.generation += 1;
    run(DeviceJob::Take(device.live.clone(), take))
}

pub fn is_taking(state: &State) -> bool {
    state.device.as_ref().is_some_and(|device| !device.under_way.is_empty())
}

pub fn cancel() -> Option<Effect> {
    run(DeviceJob::CancelTakes)
}

pub fn message(state: &mut State, message: DeviceMessage) -> Option<Effect> {
    if let Some(device) = &mut state.device {
        device.generation += 1;
    }
    match message {
        DeviceMessage::Phones(phones) if phones != state.phones => {
            state.phones = phones;
            state.generation += 1;
        }
        DeviceMessage::Phones(_) => {}
        // The user has opened something else meanwhile.
        DeviceMessage::Attached(..) if state.here.view != View::Start => {}
        DeviceMessage::Attached(_, Err(error)) => state.complain(error),
        DeviceMessage::Attached(serial, Ok(Attachment::Choose(apps))) => {
            state.notice = None;
            state.overlay = Some(app_menu(&serial, &apps));
        }
        DeviceMessage::Attached(_, Ok(Attachment::Live(live))) => {
            let live = Arc::from(live);
            state.device = Some(Device::new(Arc::clone(&live)));
            state.request.config.turn_to(live.app.as_str());
            state.notice = None;
            show(state);
            return run(DeviceJob::Watch(live));
        }
        DeviceMessage::News(news) => return take_news(state, news),
        DeviceMessage::Step(take, step) => {
            state.device.as_mut()?.under_way.iter_mut().find(|it| it.take == take)?.step = step
        }
        DeviceMessage::Taken(take, taken) => {
            state.device.as_mut()?.under_way.retain(|it| it.take != take);
            match taken {
                Ok(taken) => return add(state, Some(take), taken),
                Err(error) => report(state, styled(Role::Danger, error)),
            }
        }
    }
    None
}

pub fn show(state: &mut State) {
    state.here.view = View::Device;
    state.here.focus = Pane::Memory;
    state.has_moved = true;
}

fn app_menu(serial: &str, apps: &[App]) -> Overlay {
    let item = |app: &App| {
        let text = styled(Role::Literal, format!("{:<48} ", app.package))
            .and(Role::Good, if app.debuggable { "debuggable " } else { "" })
            .and(Role::Text, if app.pid.is_some() { "running" } else { "" });
        (text, Command::Attach { serial: serial.to_owned(), app: app.package.clone() })
    };
    Menu::open("Which app", apps.iter().map(item).collect())
}

fn take_news(state: &mut State, news: LiveNews) -> Option<Effect> {
    let device = state.device.as_mut()?;
    match news {
        LiveNews::Memory(None) => device.presence = Presence::NotRunning,
        LiveNews::Memory(Some(reading)) => {
            device.presence = Presence::Running;
            device.readings.retain(|earlier| earlier.pid == reading.pid);
            device.readings.push_back(reading);
            device.readings.drain(..device.readings.len().saturating_sub(MOST_READINGS));
        }
        LiveNews::Lost(error) => device.presence = Presence::Lost(error),
        LiveNews::Froze => {
            report(state, styled(Role::Warning, "The app froze. Its report opens when the phone has written it."))
        }
        LiveNews::Anr(Ok(file)) => return add(state, None, Taken { files: vec![file], starts_a_series: false }),
        LiveNews::Anr(Err(error)) => report(state, styled(Role::Danger, error)),
    }
    None
}

/// In the log, and on the hint line for a user who is in another view.
fn report(state: &mut State, line: Styled) {
    if state.here.view != View::Device {
        state.notice = Some((Role::Warning, line.plain()));
    }
    if let Some(device) = &mut state.device {
        device.log.push(line);
    }
}

/// `take` is `None` for an ANR.
fn add(state: &mut State, take: Option<Take>, Taken { files, starts_a_series }: Taken) -> Option<Effect> {
    let mut request = state.request.clone();
    let earlier_dumps = request.paths_of(&[Kind::Heap]).len();
    if starts_a_series && earlier_dumps > 0 {
        request.drop_heap_series();
        let dumps = counted(earlier_dumps, "earlier dump");
        report(
            state,
            styled(Role::Warning, format!("The app has restarted, so this is a new series. Kept on disk: {dumps}.")),
        );
    }
    request.add_captured(&files);
    let Saved { path, kind } = files.first()?;
    let device = state.device.as_mut()?;
    device.log.push(styled(Role::Good, "Saved ").and(Role::Literal, input::file_name(path)));
    device.awaited = take;
    let effect = evidence::extend(state, request);
    state.awaits_report |= *kind == Kind::Text;
    Some(effect)
}

/// Where a capture's answer is, if this update brings it.
pub fn answer_in(state: &State, update: &Update) -> Option<Target> {
    match (state.device.as_ref()?.awaited?, update) {
        (Take::Trace, Update::Traces(traces)) => {
            Some(traces.report.findings().first().map_or(Target::Timeline, |finding| finding.target.clone()))
        }
        (Take::HeapDump, Update::Leaks(leaks)) if leaks.report.dumps.len() >= DUMPS_FOR_A_VERDICT => {
            Some(if leaks.report.suspects.is_empty() { Target::Class(0) } else { Target::Suspect(0) })
        }
        _ => None,
    }
}

/// Only from the chart: a user who has gone to another view stays there.
pub fn land_on(state: &mut State, answer: &Target) {
    if let Some(device) = &mut state.device {
        device.awaited = None;
    }
    if state.here.view == View::Device {
        navigate::remember(state);
        navigate::show(state, answer);
        state.here.focus = Pane::Findings;
        lists::select(state, Pane::Findings, |target| target == answer);
    }
}
