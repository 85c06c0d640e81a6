//! The rules for views, windows and contexts, which are judged by the Activity or the window that they belong to.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::rules::{ACTIVITY, FRAGMENTS, Judge, Ruling, say};
use super::verdict::Verdict::{Alive, Gone, Unknown};
use super::verdict::{Judgement, ObjectKind};
use crate::base::text::{Prose, lit, prose};
use crate::code::names;
use crate::heap::graph::{Graph, ObjectIx, Record};

pub const VIEW: &str = "android.view.View";
pub const CONTEXT_WRAPPER: &str = "android.content.ContextWrapper";

/// Wrappers and parents can form a loop in a damaged file.
const DEEPEST: usize = 200;
/// A fragment's field reaches its old view within this many references: through a binding, a delegate or an adapter.
const FARTHEST_OLD_VIEW: usize = 12;

/// Thousands of views share a few contexts and roots.
#[derive(Default)]
pub struct ViewTrees {
    /// For a context, the destroyed Activity behind it.
    destroyed: RefCell<FxHashMap<ObjectIx, Option<ObjectIx>>>,
    roots: RefCell<FxHashMap<ObjectIx, TreeRoot>>,
}

#[derive(Clone, Copy)]
struct TreeRoot {
    object: ObjectIx,
    /// A root with no parent that is no DecorView may be a cache.
    is_a_windows: bool,
    is_attached: bool,
    was_attached: bool,
}

fn destroyed_behind(judge: &Judge, context: ObjectIx) -> Option<ObjectIx> {
    let unwrap = |context: &Record<'_>| {
        let through_window = || context.follow("mPhoneWindow")?.target("mContext");
        through_window().or_else(|| context.seen_as(CONTEXT_WRAPPER)?.target("mBase"))
    };
    *judge.trees.destroyed.borrow_mut().entry(context).or_insert_with(|| {
        let layers = std::iter::successors(judge.objects.record(context), |it| judge.objects.record(unwrap(it)?));
        let activity = layers.take(DEEPEST).find_map(|context| context.seen_as(ACTIVITY))?;
        activity.flag("mDestroyed")?.then_some(activity.object)
    })
}

fn by_context(judge: &Judge, context: Option<ObjectIx>) -> Ruling {
    let activity = judge.objects.class_name(destroyed_behind(judge, context?)?);
    Some((Gone, prose!("its context is a destroyed {}", lit(names::short_class(&activity)))))
}

fn root_of(judge: &Judge, view: &Record, depth: usize) -> Option<TreeRoot> {
    let parent = view.target("mParent");
    let root = match parent.filter(|&parent| judge.objects.is_a(parent, &[VIEW])) {
        Some(_) if depth == DEEPEST => return None,
        Some(parent) => {
            let known = judge.trees.roots.borrow().get(&parent).copied();
            known.or_else(|| root_of(judge, &judge.objects.record(parent)?.seen_as(VIEW)?, depth + 1))?
        }
        None => TreeRoot {
            object: view.object,
            is_a_windows: parent.is_some() || view.class_name().ends_with("DecorView"),
            is_attached: !view.is_null("mAttachInfo")?,
            was_attached: view.number("mWindowAttachCount")? > 0,
        },
    };
    judge.trees.roots.borrow_mut().insert(view.object, root);
    Some(root)
}

pub fn view(judge: &Judge, view: &Record) -> Ruling {
    if let Some(ruling) = by_context(judge, view.target("mContext")) {
        return Some(ruling);
    }
    let root = root_of(judge, view, 0)?;
    let is_attached = root.is_attached && !view.is_null("mAttachInfo")?;
    let was_attached = view.number("mWindowAttachCount")? > 0;
    match (root.is_a_windows, is_attached, was_attached) {
        (true, true, _) => say(Alive, "it is attached to a window"),
        (true, false, true) => say(Gone, "its window was removed"),
        (false, false, true) => say(Unknown, "it is detached"),
        (_, false, false) => say(Unknown, "it was never attached"),
        (false, true, _) => say(Unknown, "it is attached, but has no parent"),
    }
}

pub fn editor(judge: &Judge, editor: &Record) -> Ruling {
    let (verdict, reason) = view(judge, &editor.follow("mTextView")?.seen_as(VIEW)?)?;
    Some((verdict, prose!("as its TextView: {reason}")))
}

pub fn view_root(judge: &Judge, root: &Record) -> Ruling {
    const TOAST: i64 = 2005;
    let is_a_toasts = root.follow("mWindowAttributes").and_then(|it| it.number("type")) == Some(TOAST);
    let whose = if is_a_toasts { "it is a toast's, and " } else { "" };
    let (verdict, reason): (_, Prose) = match by_context(judge, root.target("mContext")) {
        Some(ruling) => ruling,
        None if root.is_null("mView")? => (Gone, prose!("{} is null", lit("mView"))),
        None => (Unknown, "it has a view".into()),
    };
    Some((verdict, prose!("{whose}{reason}")))
}

/// A dialog's window never sets the flag.
pub fn window(_: &Judge, window: &Record) -> Ruling {
    window.flag("mDestroyed")?.then(|| (Gone, prose!("{} is true", lit("mDestroyed"))))
}

pub fn context_wrapper(judge: &Judge, wrapper: &Record) -> Ruling {
    by_context(judge, Some(wrapper.object))
}

pub fn context_impl(judge: &Judge, context: &Record) -> Ruling {
    let outer = context.follow("mOuterContext")?;
    if outer.is_a("android.app.Application") {
        return say(Alive, "it is the Application's");
    }
    by_context(judge, Some(outer.seen_as(ACTIVITY)?.object)).or_else(|| say(Alive, "it is a live Activity's"))
}

/// A fragment on the back stack has no view, so a detached tree that one of its fields reaches is the view that it
/// had. What that field holds is taken for gone.
pub fn add_old_fragment_views(judge: &Judge, graph: &Graph, all: &mut FxHashMap<ObjectIx, Judgement>) {
    let roots = judge.trees.roots.borrow();
    let is_detached = |root: &&TreeRoot| !root.is_a_windows && !root.is_attached && root.was_attached;
    let mut detached: Vec<_> = roots.values().filter(is_detached).map(|root| root.object).collect();
    detached.sort_unstable();
    detached.dedup();
    for root in detached {
        let mut above = graph.links_above(root).take(FARTHEST_OLD_VIEW);
        let Some(link) = above.find(|link| judge.objects.is_a(link.source, FRAGMENTS)) else { continue };
        let (fragment, held) = (link.source, link.target);
        let has_no_view = judge.objects.record(fragment).is_some_and(|fragment| {
            FRAGMENTS.iter().find_map(|class| fragment.seen_as(class)?.is_null("mView")) == Some(true)
        });
        let verdict_of = |object| all.get(&object).map(|it| it.verdict).unwrap_or_default();
        if has_no_view && verdict_of(fragment) == Alive && verdict_of(held) == Unknown {
            let name = lit(names::short_class(&judge.objects.class_name(fragment)));
            let reason = prose!("likely: it keeps a detached view, while {} of {name} is null", lit("mView"));
            all.insert(held, Judgement { kind: ObjectKind::OldFragmentView, verdict: Gone, reason, quote: None });
        }
    }
}
