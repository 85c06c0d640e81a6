//! Leaks of Android's own, and references that say nothing about the app. Both are searched last.
//!
//! The references and their API levels are facts from LeakCanary's list.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use Site::{Field, RootOf};
use rustc_hash::FxHashSet;

use super::device::Device;
use super::roots::Round;
use crate::code::names;
use crate::heap::hprof::Root;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site<'a> {
    /// `Class.field`.
    Field(&'a str),
    /// A root of this kind, to an object of this class.
    RootOf(Root, &'a str),
}

impl fmt::Display for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Field(field) => f.write_str(field),
            RootOf(root, class) => write!(f, "{} → {class}", root.name()),
        }
    }
}

pub struct KnownLeak {
    pub site: Site<'static>,
    pub api_levels: RangeInclusive<u32>,
    /// Empty for any.
    makers: &'static [&'static str],
    pub what: &'static str,
}

const fn leak(site: Site<'static>, api_levels: RangeInclusive<u32>, what: &'static str) -> KnownLeak {
    KnownLeak { site, api_levels, makers: &[], what }
}

impl KnownLeak {
    const fn only_on(self, makers: &'static [&'static str]) -> Self {
        Self { makers, ..self }
    }
}

pub const LATEST: u32 = u32::MAX;
const XIAOMI: &[&str] = &["xiaomi", "redmi", "poco", "blackshark", "meitu"];
const FOCUS: &str = "The input method manager keeps the last focused view until another takes the focus";

#[rustfmt::skip]
pub const LEAKS: &[KnownLeak] = &[
    leak(Field("android.view.inputmethod.InputMethodManager.mNextServedView"), 15..=35, FOCUS),
    leak(Field("android.view.inputmethod.InputMethodManager.mServedView"), 15..=28, FOCUS),
    leak(Field("android.view.inputmethod.InputMethodManager.mCurRootView"), 15..=28, FOCUS),
    leak(Field("android.view.inputmethod.InputMethodManager.mServedInputConnection"), 15..=27, FOCUS),
    leak(Field("android.view.inputmethod.InputMethodManager.mImeInsetsConsumer"), 30..=LATEST, FOCUS),
    leak(RootOf(Root::JniGlobal, "android.view.inputmethod.InputMethodManager$ControlledInputConnectionWrapper"), 1..=LATEST, "The keyboard's process keeps its connection to the last text field"),
    leak(RootOf(Root::JniGlobal, "android.widget.Toast$TN"), 1..=LATEST, "The system keeps a toast's callback until its own garbage is collected"),
    leak(Field("android.app.ActivityThread.mNewActivities"), 19..=LATEST, "Resumed activities stay in a list until main is idle, and main has not been"),
    leak(RootOf(Root::JavaFrame, "android.os.Message"), 1..=30, "An idle looper keeps the last message that it saw"),
    leak(Field("android.app.Activity$1.this$0"), 29..=29, "The system keeps the callback by which Back finishes an Activity"),
    leak(Field("android.permission.PermissionControllerManager.mContext"), 29..=LATEST, "The permission controller keeps the first context that asked for it"),
    leak(Field("android.app.assist.AssistStructure$ViewNodeText.mText"), 24..=LATEST, "Autofill keeps a screen's text, and its spans"),
    leak(RootOf(Root::JniGlobal, "android.accounts.AccountManager$AmsTask$Response"), 5..=LATEST, "The account service keeps a request's response"),
    leak(Field("android.view.View$$ExternalSyntheticLambda3.f$0"), 26..=34, "A tooltip's callback stays posted after its view is detached"),
    leak(Field("android.view.ViewGroup$ViewLocationHolder.mRoot"), 28..=28, "A pooled accessibility helper keeps its root view"),
    leak(Field("android.hardware.biometrics.BiometricPrompt.mFingerprintManager"), 28..=28, "The prompt keeps a manager that has the Activity for its context"),
    leak(Field("android.widget.Magnifier$InternalPopupWindow.mCallback"), 28..=28, "The text magnifier keeps its callback"),
    leak(Field("android.view.accessibility.AccessibilityNodeIdManager.mIdsToViews"), 28..=29, "Accessibility keeps views by their ids"),
    leak(Field("android.app.ActivityTransitionState.mExitingToView"), 28..=29, "A shared-element transition keeps its views"),
    leak(Field("android.view.ViewGroup.mCurrentDragChild"), 29..=30, "A ViewGroup keeps the child that was dragged last"),
    leak(Field("android.view.ViewGroup.mPreSortedChildren"), 30..=30, "A ViewGroup keeps its sorted children after they are removed"),
    leak(RootOf(Root::JniGlobal, "android.graphics.animation.RenderNodeAnimator"), 31..=32, "Native code keeps an animator, such as a ripple's"),
    leak(RootOf(Root::JniGlobal, "android.app.AppOpsManager$3"), 31..=32, "The system keeps an app-ops callback"),
    leak(Field("android.animation.AnimationHandler.mAnimatorRequestors"), 33..=33, "The animation handler keeps the windows that asked for animators"),
    leak(Field("android.hardware.input.InputManager.mLateInitContext"), 33..=33, "The input manager keeps the first context that asked for it"),
    leak(Field("android.net.ConnectivityManager$CallbackHandler.this$0"), 33..=33, "A static handler keeps the first ConnectivityManager, and its context"),
    leak(Field("android.nfc.cardemulation.HostApduService$MsgHandler.this$0"), 29..=33, "The NFC service keeps the handler of a stopped HostApduService"),
    leak(RootOf(Root::JniGlobal, "android.app.UiModeManager$1"), 34..=34, "The system keeps a UI mode callback"),
    leak(RootOf(Root::JniGlobal, "android.service.dreams.DreamService$1"), 33..=LATEST, "The system keeps a stopped DreamService's callback"),
    leak(Field("android.widget.TextView.mLastHoveredView"), 19..=31, "Samsung's TextView keeps the view that was hovered last").only_on(&["samsung"]),
    leak(Field("android.view.inputmethod.InputMethodManager.mCurrentInputConnection"), 28..=30, "Samsung's input method manager keeps the last connection").only_on(&["samsung"]),
    leak(RootOf(Root::JniGlobal, "com.samsung.android.content.clipboard.SemClipboardManager$1"), 19..=28, "Samsung's clipboard service keeps a listener").only_on(&["samsung"]),
    leak(RootOf(Root::JniGlobal, "com.samsung.android.content.clipboard.SemClipboardManager$3"), 19..=28, "Samsung's clipboard service keeps a listener").only_on(&["samsung"]),
    leak(Field("android.content.res.ResourcesImpl.mAppContext"), 30..=LATEST, "Xiaomi's resources keep the first context that used them").only_on(XIAOMI),
];

/// They gain a little with use, in any app. An executor's workers are judged as threads.
const HARMLESS: &[&str] = &[
    "java.util.concurrent.ThreadPoolExecutor.workers",
    "android.os.StrictMode.sLastVmViolationTime",
    "android.content.res.Resources.mThemeRefs",
    "android.view.ViewRootImpl$W.mViewAncestor",
    "android.os.BinderProxy.sProxyMap",
    "androidx.compose.ui.test.TestContext.states",
];

/// What they hold is there only for the dump, the collector or a tool.
const IGNORED: &[&str] = &[
    "java.lang.ref.Reference.discovered",
    "java.lang.ref.Reference.pendingNext",
    "java.lang.ref.Finalizer.unfinalized",
    "java.lang.ref.FinalizerReference.head",
    "android.graphics.Bitmap.dumpData",
    "leakcanary.internal.InternalLeakCanary.resumedActivity",
    "leakcanary.internal.InternalLeakCanary.application",
    "android.view.Choreographer$FrameDisplayEventReceiver.mMessageQueue",
];

/// What Android does here, if it is a known leak on this phone. A dump that does not name its phone may be of any.
pub fn leak_at(site: Site, device: &Device) -> Option<&'static str> {
    let fits = |leak: &&KnownLeak| {
        let is_the_makers = |maker: &String| leak.makers.iter().any(|name| maker.eq_ignore_ascii_case(name));
        leak.site == site
            && device.api_level.is_none_or(|level| leak.api_levels.contains(&level))
            && (leak.makers.is_empty() || device.manufacturer.as_ref().is_none_or(is_the_makers))
    };
    LEAKS.iter().find(fits).map(|leak| leak.what)
}

pub fn is_listed_root(kind: Root, class: &str) -> bool {
    LEAKS.iter().any(|leak| leak.site == RootOf(kind, class))
}

pub fn grows_harmlessly(field: &str) -> bool {
    HARMLESS.contains(&field)
}

/// The references that the user's config rules out, each `Class.field` with or without its package.
#[derive(Clone, Debug, Default)]
pub struct Ignored(pub Vec<String>);

impl Ignored {
    pub fn is_built_in(field: &str) -> bool {
        IGNORED.contains(&field)
    }

    pub fn has(&self, holder: &str) -> bool {
        let is_named = |entry: &String| {
            holder.strip_suffix(entry.as_str()).is_some_and(|start| start.is_empty() || start.ends_with(['.', '$']))
        };
        self.0.iter().any(is_named)
    }

    /// The round that a field waits for, whatever the phone: the search starts before the dump can say which it is.
    pub fn late_round(&self, class: &str, field: &str) -> Option<u8> {
        static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
            let leaks = LEAKS.iter().filter_map(|leak| if let Field(field) = leak.site { Some(field) } else { None });
            leaks.chain(IGNORED.iter().copied()).map(names::simple).collect()
        });
        // Every field of every class is asked about.
        if !NAMES.contains(field) && !self.0.iter().any(|entry| entry.ends_with(field)) {
            return None;
        }
        let whole = format!("{class}.{field}");
        if Self::is_built_in(&whole) || self.has(&whole) {
            return Some(Round::Ignored as u8);
        }
        LEAKS.iter().any(|leak| leak.site == Field(&whole)).then_some(Round::KnownLeaks as u8)
    }
}
