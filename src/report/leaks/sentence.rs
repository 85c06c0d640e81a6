//! A suspect, or the lack of one, in a sentence.

use crate::base::text::{Prose, counted, listing, lit, prose};
use crate::base::units::{bytes, grouped};
use crate::code::names;
use crate::heap::android::verdict::ObjectKind;
use crate::heap::leaks::reference::Holder;
use crate::heap::leaks::route::Route;
use crate::heap::leaks::suspects::{Nature, Suspect};
use crate::heap::leaks::trend::Shape;

/// As the subject of a sentence, without its first capital.
pub fn holder(route: &Route) -> String {
    let on_thread = route.thread.as_ref().map(|name| format!(" on the thread {}", lit(name))).unwrap_or_default();
    match &route.holder {
        Some(holder @ Holder::Method(_)) if route.thread.is_some() => {
            format!("a local variable of {}{on_thread}", lit(holder.short()))
        }
        Some(holder) => lit(holder.short()),
        None => format!("a {}{on_thread}", route.steps[0].reference),
    }
}

fn with_capital(text: String) -> String {
    text.strip_prefix("a ").map_or_else(|| text.clone(), |rest| format!("A {rest}"))
}

pub fn of(suspect: &Suspect) -> Prose {
    let route = &suspect.route;
    let holder = with_capital(holder(route));
    let class = lit(names::short_class(&route.end().class));
    let size = bytes(suspect.last_retained());
    let count = suspect.counts[suspect.counts.len() - 1];
    let (first, last) = (grouped(suspect.counts[0]), grouped(count));
    let is_larger = suspect.counts.iter().all(|&other| other == count);
    let more = if is_larger { format!("a larger {class}") } else { format!("more {class} ({first} → {last})") };
    let (holds_more, took_on_more) = if matches!(route.holder, Some(Holder::Threads { .. })) {
        let rose = format!("The count of threads named {holder} rose ({first} → {last})");
        (rose.clone(), rose)
    } else {
        (format!("{holder} holds {more}"), format!("{holder} took on {more}"))
    };
    let whose = if route.known.is_some() { ". It is a known leak of Android's" } else { "" };
    match (suspect.nature, suspect.shape) {
        (Nature::Threads, _) => prose!("Threads named {holder} pile up ({first} → {last}), retaining {size}"),
        (Nature::FinalizerQueue, _) => {
            prose!(
                "Ever more {class} wait behind {holder} in the finalizer's queue ({first} → {last}), retaining {size}"
            )
        }
        (Nature::DeadReferences, _) => {
            prose!("{holder} keeps ever more cleared {class} ({first} → {last}), retaining {size}")
        }
        (Nature::Growth, Shape::Steady) if is_larger => {
            prose!("{holder} holds a larger {class} in every dump, retaining {size}")
        }
        (Nature::Growth | Nature::Gone(_), Shape::Steady) => {
            prose!("{holder} holds more {class} in every dump ({first} → {last}), retaining {size}{whose}")
        }
        (Nature::Gone(ObjectKind::OldFragmentView), _) => {
            prose!("{holder} likely holds its fragment's old view, through {class}, retaining {size}")
        }
        (Nature::Gone(kind), _) => {
            prose!(
                "{holder} still holds {}, {class}, retaining {size}{whose}",
                counted(count as usize, kind.when_gone())
            )
        }
        (Nature::Growth, Shape::Jump) => {
            prose!("{took_on_more} late in the series, retaining {size}. One step makes it only a likely leak")
        }
        (Nature::Growth, _) => prose!("{holds_more}, and has not stopped growing, retaining {size}"),
        (Nature::Undecided, _) => {
            prose!("{took_on_more} in one step, retaining {size}. Another dump would tell a leak from warm-up")
        }
        (Nature::Bounded(bound), _) => {
            let (size, most) = (grouped(bound.size.unwrap_or(count)), grouped(bound.most));
            prose!("{holds_more}, but is bounded: {size} of {most}, which is no leak")
        }
        (Nature::WarmUp, _) => prose!("{took_on_more} and then levelled off, which is warm-up and no leak"),
        (Nature::InUse, _) => prose!("{holds_more}, which are alive, as on a back stack"),
        (Nature::Platform, _) => prose!("{holds_more}, retaining {size}, in the platform's own bookkeeping"),
        (Nature::Churn, _) => prose!("{holder} holds {class} in numbers that rise and fall, which is no leak"),
        (Nature::Retainer, _) => prose!("{holder} holds {last} {class}, retaining {size}"),
    }
}

pub fn without_leak(dumps: usize, suspects: &[Suspect]) -> Prose {
    match (dumps, suspects.iter().find(|suspect| suspect.nature == Nature::Undecided)) {
        (1, _) => match suspects.first() {
            Some(largest) => prose!("Nothing that is gone is still held. The largest retainer: {}", of(largest)),
            None => "Nothing large or destroyed is held".into(),
        },
        (_, Some(undecided)) => prose!("No leak is proven. {}", of(undecided)),
        (2, None) => "No leak shows: nothing that is gone is held, and nothing grew that could be one".into(),
        _ => "The series is healthy: nothing that is gone is held, and nothing keeps growing".into(),
    }
}

pub fn about_other_holders(suspect: &Suspect) -> Option<Prose> {
    let others: Vec<_> = suspect.holders.others.iter().map(|other| holder(&other.route)).collect();
    let frees = match suspect.holders.frees.filter(|_| !others.is_empty())? {
        0 => "nothing".to_owned(),
        some => bytes(some),
    };
    let verb = if others.len() == 1 { "holds" } else { "hold" };
    Some(prose!("That alone frees {frees}, since {} {verb} on too.", listing(others, 5)))
}
