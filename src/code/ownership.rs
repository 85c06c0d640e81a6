//! Whose code a frame is: the app's, a library's or the platform's.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::Serialize;

use super::focus::Focus;
use super::frame::{Frame, NativeFrame};
use super::{platform, sdks, written};
use crate::code::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    App,
    Library,
    Platform,
}

#[rustfmt::skip]
const PLATFORM: &[&str] = &[
    "android", "java", "javax", "jdk", "sun", "com.sun", "dalvik", "libcore", "com.android", "org.apache.harmony",
    "org.apache.http", "org.json", "org.xml", "org.xmlpull", "org.w3c", "org.ccil", "org.chromium", "org.conscrypt",
    "com.google.android.gles_jni", "J.N", "WV", "miui", "com.miui", "com.mediatek", "com.oplus", "com.coloros",
    "com.samsung.android", "com.huawei.android", "huawei", "vendor",
    // The language's own library is no more of a lead than `java.util` is.
    "kotlin", "j$",
];

/// Fingerprints depend on this list and the next, so they stay as they are. A new SDK goes into [`super::sdks`].
#[rustfmt::skip]
const LIBRARIES: &[&str] = &[
    "androidx", "android.support", "android.arch", "com.android.billingclient", "com.android.volley",
    "com.android.installreferrer", "kotlinx", "okhttp3", "okio", "retrofit2", "com.squareup", "leakcanary", "shark",
    "curtains", "com.google.android.gms", "com.google.android.material", "com.google.android.play",
    "com.google.android.exoplayer2", "com.google.android.datatransport", "com.google.android.libraries",
    "com.google.android.ump", "com.google.ads", "com.google.firebase", "com.google.common", "com.google.gson",
    "com.google.protobuf", "com.google.crypto", "com.google.mlkit", "com.google.maps", "com.crashlytics", "io.fabric",
    "io.reactivex", "rx", "io.grpc", "io.ktor", "io.netty", "io.realm", "io.flutter", "io.sentry", "io.embrace",
    "io.branch", "io.bitdrift", "io.opentelemetry", "dagger", "org.koin", "coil", "coil3", "timber", "com.bumptech.glide",
    "com.airbnb.lottie", "com.facebook", "com.fasterxml", "com.bugsnag.android", "com.newrelic", "com.datadog.android",
    "com.instabug", "com.appsflyer", "com.adjust.sdk", "com.amplitude", "com.mixpanel", "com.braze", "com.onesignal",
    "com.applovin", "com.ironsource", "com.unity3d", "com.tencent.mmkv", "com.tencent.bugly", "com.github.anrwatchdog",
    "org.greenrobot", "org.jetbrains", "org.apache", "org.slf4j", "net.sqlcipher", "net.zetetic", "app.cash", "mono",
];

/// Native libraries that ship inside an app without being its code.
#[rustfmt::skip]
const NATIVE_LIBRARIES: &[&str] = &[
    "libc++_shared", "libflutter", "libunity", "libhermes", "libjsc", "libreact", "libfbjni", "libmono", "librealm",
    "libsqlcipher", "libsqlite", "libmmkv", "libcronet", "libsentry", "libbugsnag", "libcrashlytics", "libxcrash",
    "libmonochrome", "libwebviewchromium",
];

/// What a checkout's sources hold.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    pub packages: BTreeSet<String>,
    /// Top-level classes of other packages: a library's that it has a copy of, and its own that have since moved.
    pub classes: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Ownership {
    /// The report's own package, which is the app's whatever the lists say.
    package: Option<String>,
    /// Without it, whatever is on no list is the app's.
    declared: Option<Declared>,
    /// Goes by the lists of this file alone.
    is_for_fingerprints: bool,
}

impl Ownership {
    pub fn new(process: Option<&str>, declared: Option<Declared>) -> Self {
        let package = process.map(names::package_of_process).filter(|name| name.contains('.'));
        Self { package: package.map(str::to_owned), declared, is_for_fingerprints: false }
    }

    /// A checkout differs from machine to machine and the known SDKs from release to release, so neither has a say.
    pub fn for_fingerprints(process: Option<&str>) -> Self {
        Self { is_for_fingerprints: true, ..Self::new(process, None) }
    }

    pub fn of(&self, frame: &Frame) -> Owner {
        match (frame.java_symbol(), frame) {
            (None, Frame::Native(native)) if native.path.starts_with('/') => {
                self.of_native(native).unwrap_or(Owner::App)
            }
            (None, Frame::Native(native)) => self.of_native(native).unwrap_or(Owner::Platform),
            _ => self.of_class(package_in_location(frame).unwrap_or(names::parent(frame.symbol()))),
        }
    }

    pub fn of_class(&self, class: &str) -> Owner {
        if self.package.as_deref().is_some_and(|package| names::is_in_package(class, package)) {
            return Owner::App;
        }
        let is_in_the_sources =
            |it: &Declared| it.packages.contains(names::parent(class)) || it.classes.contains(names::outermost(class));
        match listed(class) {
            Some(Owner::Platform) => return Owner::Platform,
            _ if self.declared.as_ref().is_some_and(is_in_the_sources) => return Owner::App,
            Some(owner) => return owner,
            None => {}
        }
        let is_ours = match &self.declared {
            Some(declared) => is_declared(class, &declared.packages),
            None => self.is_for_fingerprints || sdks::of_class(class).is_none(),
        };
        if is_ours { Owner::App } else { Owner::Library }
    }

    /// For a class that counts as the app's: whether more speaks for that than its absence from the lists.
    pub fn is_surely_the_apps(&self, class: &str) -> bool {
        let is_the_makers = |package: &str| names::is_in_package(package, names::maker(class));
        self.declared.is_some() || self.package.as_deref().is_some_and(is_the_makers)
    }

    /// `None` where the path does not tell: consoles drop it, and a library inside an APK goes by the APK's name.
    fn of_native(&self, frame: &NativeFrame) -> Option<Owner> {
        let library = frame.library();
        let has_folder = frame.path.starts_with('/');
        let is_installed = ["/data/app", "/data/data", "/data/user"].iter().any(|it| frame.path.starts_with(it));
        let is_the_systems = if has_folder { !is_installed } else { platform::has_native_library(library) };
        // Compiled Java has a Java frame of its own further down, and WebView is installed like an app.
        let is_code = library.ends_with(".so") || library.ends_with(".apk");
        if is_the_systems
            || !is_code
            || ["com.google.android.", "com.android."].iter().any(|it| frame.path.contains(it))
        {
            return Some(Owner::Platform);
        }
        let is_an_sdk = !self.is_for_fingerprints && sdks::of_native_library(library).is_some();
        if is_an_sdk || NATIVE_LIBRARIES.iter().any(|name| library.starts_with(name)) {
            return Some(Owner::Library);
        }
        (has_folder && library.ends_with(".so")).then_some(Owner::App)
    }

    pub fn first_app_frame(&self, frames: &[Frame]) -> Option<usize> {
        frames.iter().position(|frame| self.of(frame) == Owner::App)
    }

    /// Native code that its path does not place belongs to the Java method that called it.
    pub fn of_each(&self, frames: &[Frame]) -> Vec<Owner> {
        let mut owners = vec![Owner::Platform; frames.len()];
        let has_java = frames.iter().any(|frame| frame.java().is_some());
        let mut java_below = None;
        for (at, frame) in frames.iter().enumerate().rev() {
            owners[at] = match (frame.java_symbol(), frame) {
                (None, Frame::Native(native)) => self.of_native(native).unwrap_or_else(|| match java_below {
                    // The message queue runs anybody's callbacks.
                    Some(Owner::Platform) if native.path.starts_with('/') => Owner::App,
                    below => below.unwrap_or(Owner::App),
                }),
                _ => self.of(frame),
            };
            if frame.java_symbol().is_some() && !is_repeated_java(frame, has_java) {
                java_below = Some(owners[at]);
            }
        }
        let mut inside = None;
        for (frame, owner) in frames.iter().zip(&mut owners) {
            let Some(java) = frame.java() else { continue };
            match inside.filter(|_| names::is_minified(java.class())) {
                Some(its_owner) => *owner = its_owner,
                None => inside = Some(*owner).filter(|&owner| owner != Owner::App && frame.matches_any(INTERNALS)),
            }
        }
        owners
    }

    pub fn focus(&self, frames: &[Frame]) -> Focus {
        Focus::of(frames, &self.of_each(frames), self)
    }
}

fn is_declared(class: &str, declared: &BTreeSet<String>) -> bool {
    let mut packages = std::iter::successors(Some(names::parent(class)), |name| {
        Some(names::parent(name)).filter(|name| name.contains('.'))
    });
    packages.any(|name| declared.contains(name))
}

/// An unwinder prints Java methods among the native frames too, but without their lines.
pub fn is_repeated_java(frame: &Frame, has_java_frames: bool) -> bool {
    has_java_frames && frame.java().is_none() && frame.java_symbol().is_some()
}

/// The frame nearest the app: the app's topmost; else where a library was entered; else the first below
/// the plumbing.
pub fn nearest(frames: &[Frame], owners: &[Owner]) -> Option<usize> {
    let has_java = frames.iter().any(|frame| frame.java().is_some());
    let is_no_ones_line = |frame: &Frame| {
        let is_in_an_apk =
            matches!(frame, Frame::Native(it) if it.function.is_none() && it.library().ends_with(".apk"));
        is_repeated_java(frame, has_java) || is_in_an_apk || frame.java_symbol().is_some_and(written::is_bridge)
    };
    let lines: Vec<_> = frames.iter().enumerate().filter(|(_, frame)| !is_no_ones_line(frame)).collect();
    let all = || lines.iter().copied();
    let owned_by = |wanted: Owner| all().filter(move |(at, frame)| owners[*at] == wanted && !is_plumbing(frame));
    let named = owned_by(Owner::App).find(|(_, frame)| !frame.symbol().is_empty());
    let library_entry = || {
        let (top, frame) = owned_by(Owner::Library).find(|(_, frame)| !frame.matches_any(CARRIERS))?;
        // Under a frame of Android's, the same library is an earlier, unrelated call.
        let call = all()
            .skip_while(|(at, _)| *at < top)
            .take_while(|(at, below)| owners[*at] != Owner::Platform || !below.matches_any(FRAMEWORK));
        let is_same = |(at, below): &(usize, &Frame)| {
            owners[*at] == Owner::Library && !below.matches_any(CARRIERS) && library_of(below) == library_of(frame)
        };
        call.filter(is_same).last()
    };
    let below_plumbing = || {
        let mut below = all().filter(|(_, frame)| !is_plumbing(frame)).peekable();
        let top = below.peek().copied();
        below.find(|(_, frame)| !has_java || !frame.symbol().is_empty()).or(top)
    };
    let found = named.or_else(|| owned_by(Owner::App).next()).or_else(library_entry).or_else(below_plumbing);
    found.map(|(at, _)| at).or((!frames.is_empty()).then_some(0))
}

/// The owner that the lists give, if any does.
pub fn listed(class: &str) -> Option<Owner> {
    /// By their first letter, the longest first: `android.support` goes over `android`.
    static PACKAGES: LazyLock<[Vec<(&str, Owner)>; 256]> = LazyLock::new(|| {
        let platform = PLATFORM.iter().map(|package| (*package, Owner::Platform));
        let mut all: Vec<_> = platform.chain(LIBRARIES.iter().map(|package| (*package, Owner::Library))).collect();
        all.sort_by_key(|(package, _)| std::cmp::Reverse(package.len()));
        let mut by_letter = [const { Vec::new() }; 256];
        for entry in all {
            by_letter[usize::from(entry.0.as_bytes()[0])].push(entry);
        }
        by_letter
    });
    let candidates = &PACKAGES[usize::from(class.bytes().next()?)];
    candidates.iter().find(|(package, _)| names::is_in_package(class, package)).map(|(_, owner)| *owner)
}

/// The name that a lead goes by: `androidx.work`, `okhttp3`, `libflutter.so`.
pub fn library_of(frame: &Frame) -> &str {
    let package = match (frame.java_symbol(), frame) {
        (None, Frame::Native(native)) => return native.library(),
        _ => package_in_location(frame).unwrap_or(names::parent(names::parent(frame.symbol()))),
    };
    let known = LIBRARIES.iter().find(|library| names::is_in_package(package, library));
    let parts = match known {
        Some(&("androidx" | "kotlinx" | "com.squareup" | "com.facebook" | "org.apache")) => {
            known.map_or(0, |name| name.split('.').count()) + 1
        }
        Some(library) => return library,
        None => 3,
    };
    package.match_indices('.').nth(parts - 1).map_or(package, |(at, _)| &package[..at])
}

/// Play services and WebView are minified out of their packages, but sign each frame where its file would be.
fn package_in_location(frame: &Frame) -> Option<&'static str> {
    let file = frame.java()?.file.as_deref()?;
    let signs = [("com.google.android.gms", "com.google.android.gms"), ("chromium-", "org.chromium")];
    signs.into_iter().find(|(sign, _)| file.trim_start_matches(':').starts_with(sign)).map(|(_, package)| package)
}

/// No app calls these, so an obfuscated caller of one is WebView's or Flutter's too.
const INTERNALS: &[&str] =
    &["org.chromium.", "com.android.webview.chromium.", "io.flutter.embedding.engine.FlutterJNI."];

const FRAMEWORK: &[&str] = &["android.", "com.android."];

/// Library frames that run somebody else's task, or carry somebody else's bytes.
const CARRIERS: &[&str] =
    &["okio.", "kotlinx.coroutines.scheduling.", "kotlinx.coroutines.DispatchedTask", "kotlinx.coroutines.internal."];

/// How a thread waits or calls, as opposed to what for.
#[rustfmt::skip]
const PLUMBING: &[&str] = &[
    "libc.so", "libart.so", "libc++.so", "libopenjdkjvm.so", "libopenjdkjvmti.so", "libbinder.so", "libhwbinder.so", "libdvm.so",
    "art_jni_trampoline", "art_quick_", "nterp_", "__kernel_", "std::", "android_os_BinderProxy_transact",
    "java.lang.Object.wait", "java.lang.Thread.sleep", "java.lang.Thread.parkFor", "java.lang.VMThread.",
    "sun.misc.Unsafe.", "jdk.internal.misc.Unsafe.", "java.util.concurrent.locks.LockSupport.",
    "java.util.concurrent.locks.AbstractQueued", "android.os.BinderProxy.", "libcore.io.",
];

pub fn is_plumbing(frame: &Frame) -> bool {
    let is_nameless = |native: &NativeFrame| {
        native.function.is_none() && !native.library().ends_with(".so") && !native.library().ends_with(".apk")
    };
    frame.matches_any(PLUMBING)
        || matches!(frame, Frame::Native(native) if native.path == "kernel" || is_nameless(native))
}
