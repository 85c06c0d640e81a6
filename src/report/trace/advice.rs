//! What to try about a chain of waits.

use super::StartupView;
use super::chain::{StepView, polls, title};
use crate::base::text::{Prose, lit, prose};
use crate::trace::slice_names::{composable, is_frame, is_message};
use crate::trace::waits::Doing;

pub fn on(chain: &[StepView]) -> Vec<Prose> {
    let Some(first) = chain.first() else { return Vec::new() };
    let work = first.slices.last().map_or("this work".to_owned(), |name| title(name));
    let mut advice = vec![match &first.step.doing {
        Doing::BinderCall { .. } if first.step.count > 3 => {
            "Cache what these calls return, or make them off main.".into()
        }
        Doing::BinderCall { method, .. } => {
            prose!(
                "Make {} off main. The other process answers when it can.",
                method.as_ref().map_or("this call".to_owned(), lit)
            )
        }
        Doing::Lock { .. } => lock_advice(chain),
        Doing::WaitingFor { thread, .. } if thread == "RenderThread" => {
            "Give RenderThread less to draw or upload in one frame.".into()
        }
        Doing::WaitingFor { thread, .. } => prose!("Do not wait on main: let {} post its result.", lit(thread)),
        Doing::Asleep if polls(&first.step) => prose!("Replace the polling in {work} with a callback."),
        Doing::Asleep => {
            let place = first.app_code.as_ref().map_or_else(|| first.inside(), |code| format!(" in {}", lit(code)));
            prose!("Do not sleep or wait on main{place}: post the rest of the work for later.")
        }
        Doing::Disk(_) | Doing::Kernel(_) => prose!("Move the reads and writes of {work} off main."),
        Doing::Runnable => {
            "Look for what else had the CPUs, and lower the priority of the app's own background threads.".into()
        }
        Doing::RuntimeLock(_) => {
            "Look for what keeps the runtime busy: allocation, class loading or new threads.".into()
        }
        Doing::Running | Doing::Unknown => work_advice(first),
    }];
    let last_of_the_app = chain.iter().rfind(|step| step.process.is_none());
    let says_nothing = |step: &&StepView| step.slices.last().is_none_or(|name| is_message(name));
    if let Some(step) = last_of_the_app.filter(says_nothing).filter(|step| step.code.is_empty()) {
        advice.push(prose!(
            "No slice says which of the app's code {} was in. Wrap the likely code in trace sections, and record again.",
            lit(&step.thread)
        ));
    }
    advice
}

/// The start of a slice's name, and what helps there. Most of this cannot leave its thread.
#[rustfmt::skip]
const WORK_ADVICE: &[(&[&str], &str)] = &[
    (&["inflate", "RV CreateView", "RV onCreateViewHolder"], "Inflate less at once: flatten the layout, and put what is hidden at first behind a ViewStub."),
    (&["RV OnBindView", "RV onBindViewHolder"], "Keep onBindViewHolder to setting values, and prepare them off main."),
    (&["Recomposer:", "Compose:", "compose:", "AndroidOwner:"], COMPOSE_LESS),
    (&["measure", "layout", "traversal"], "Lay out less: flatten nested layouts, and look for calls of requestLayout during a frame."),
    (&["Texture upload", "Upload ", "uploadToTexture"], "Draw smaller bitmaps, or call Bitmap.prepareToDraw ahead of the frame."),
    (&["VerifyClass", "JIT compiling"], "Add a Baseline Profile, so that this code is verified and compiled at installation."),
    (&["DrawFrame"], "Give RenderThread less to draw: fewer layers, shadows and clipped paths."),
];
const COMPOSE_LESS: &str =
    "Compose less in one frame: remember what is costly, keep parameters stable, and use lazy lists.";

fn work_advice(step: &StepView) -> Prose {
    let Some(innermost) = step.slices.last() else {
        return "Move this work off main, or split it over several messages.".into();
    };
    let known = |name: &String| {
        let listed = WORK_ADVICE.iter().find(|(starts, _)| starts.iter().any(|start| name.starts_with(start)));
        listed.map(|(_, advice)| *advice).or(composable(name).map(|_| COMPOSE_LESS))
    };
    let work = title(innermost);
    match step.slices.iter().rev().find_map(known) {
        Some(advice) => prose!("Start at {work}. {advice}"),
        None if is_frame(innermost) => "Do less in one frame: in animation callbacks, in layout and in drawing.".into(),
        None => prose!("Move the slow part of {work} off main, or split it over several messages."),
    }
}

/// Perfetto's names for where a launch's time went, and what shortens that.
#[rustfmt::skip]
const LAUNCH_ADVICE: &[(&[&str], &str)] = &[
    (&["bind_application"], "Start less in Application.onCreate and in content providers: make each SDK lazy, or start it after the first frame."),
    (&["activity_start", "activity_resume", "activity_restart"], "Keep the Activity's onCreate, onStart and onResume to what the first frame needs, and load the rest afterwards."),
    (&["inflate"], "Inflate less for the first frame: flatten the layout, and put what is hidden at first behind a ViewStub."),
    (&["choreographer_do_frame"], "Make the first frame simpler: show a placeholder, and fill it in when the data has come."),
    (&["verify_class", "open_dex_files_from_oat"], "Add a Baseline Profile and a startup profile, and measure a release build."),
    (&["binder"], "Make fewer calls to the system on main during the launch, and cache what they return."),
    (&["io", "D"], "Read preferences, databases and files off main, and only those that the first screen needs."),
    (&["dlopen"], "Load native libraries on a background thread, or when they are first needed."),
    (&["monitor_contention", "mutex_contention"], "Keep the threads that start with the app off the locks that main needs."),
    (&["R", "R+", "art_lock_contention"], "Start fewer threads during the launch, and lower their priority."),
    (&["userspace_memory_reclaim"], "Allocate less during the launch."),
];

/// For the two largest parts that the app can shorten, if each is a tenth of the launch.
pub fn on_a_launch(startup: &StartupView) -> Vec<Prose> {
    let mut advice = Vec::new();
    for part in startup.breakdown.iter().filter(|part| part.total_ms >= startup.total_ms / 10.0) {
        let known = LAUNCH_ADVICE.iter().find(|(reasons, _)| reasons.contains(&part.reason));
        advice.extend(known.map(|(_, fix)| Prose::from(*fix)).filter(|fix| !advice.contains(fix)));
    }
    advice.truncate(2);
    advice
}

fn lock_advice(chain: &[StepView]) -> Prose {
    let mut locks = chain.iter().filter(|step| step.process.is_none() && matches!(step.step.doing, Doing::Lock { .. }));
    let Some(last) = locks.next_back() else { return Prose::default() };
    let taken =
        last.code.iter().find(|code| code.role == "owner").map(|code| format!(" that {} takes", lit(code.brief())));
    match &last.step.doing {
        Doing::Lock { is_deadlock: true, .. } => "Take these locks in one order on every thread.".into(),
        _ => prose!("Do the slow work outside the lock{}, or keep main off that lock.", taken.unwrap_or_default()),
    }
}
