//! What the platform, ART and Compose mean by the names of their slices.

use crate::code::frame::JavaFrame;

pub const BINDER_CALL: &str = "binder transaction";
pub const BINDER_REPLY: &str = "binder reply";
pub const CONTENTION: &str = "monitor contention with owner ";
/// It nests in the other, and has the kernel's id for the owner.
pub const MONITOR: &str = "Lock contention on a monitor lock";

/// The framework begins these from the looper, one to a message.
#[rustfmt::skip]
const MESSAGES: &[&str] = &[
    "bindApplication", "clientTransactionExecuted", "activityStart", "activityResume", "activityPause", "activityStop",
    "activityDestroy", "activityRestart", "serviceCreate", "serviceStart", "serviceBind", "serviceUnbind", "serviceStop",
    "broadcastReceive", "deliverInputEvent", "dispatchInputEvent",
];

/// `Choreographer#doFrame`, with its number from Android 12 on. One that says "resynced" is inside it.
pub fn is_frame(name: &str) -> bool {
    name.strip_prefix("Choreographer#doFrame").is_some_and(|rest| rest.trim().parse::<i64>().is_ok() || rest.is_empty())
}

pub fn is_message(name: &str) -> bool {
    is_frame(name) || MESSAGES.iter().any(|start| name.starts_with(start))
}

pub fn is_monitor_wait(name: &str) -> bool {
    name.starts_with(CONTENTION) || name.starts_with(MONITOR)
}

/// ART's internal locks too.
pub fn is_lock_wait(name: &str) -> bool {
    name.starts_with(CONTENTION) || name.starts_with("Lock contention on ")
}

/// The thread waits for another, and the slice says for which.
pub fn is_wait(name: &str) -> bool {
    name == BINDER_CALL || is_lock_wait(name)
}

/// `IPackageManager.getInstalledPackages`, of `AIDL::java::IPackageManager::getInstalledPackages::server`.
pub fn binder_method(name: &str) -> Option<String> {
    let rest = name.strip_prefix("AIDL::").or_else(|| name.strip_prefix("HIDL::"))?;
    let mut parts = rest.rsplit("::").skip(1);
    let method = parts.next()?;
    Some(format!("{}.{method}", parts.next()?))
}

pub fn is_collection(name: &str) -> bool {
    name.ends_with("GC") || name.starts_with("waitWhileAllocating")
}

/// Composition tracing names a slice `com.app.Inbox (Inbox.kt:31)`.
pub fn composable(name: &str) -> Option<JavaFrame> {
    let (function, location) = name.strip_suffix(')')?.rsplit_once(" (")?;
    let (file, line) = location.split_once(':').filter(|(file, _)| file.ends_with(".kt") && !function.contains(' '))?;
    // A composable has no class, so its file stands in for one, as it does in a stack.
    let split = function
        .match_indices('.')
        .map(|(at, _)| at)
        .find(|&at| function[at + 1..].starts_with(|c: char| !c.is_lowercase()))
        .or(function.rfind('.'))
        .unwrap_or(0);
    let symbol = format!(
        "{}.{}Kt.{}",
        &function[..split],
        file.trim_end_matches(".kt"),
        function[split..].trim_start_matches('.').split('.').next()?
    );
    Some(JavaFrame { symbol, file: Some(file.into()), line: Some(line.parse().ok()?), ..JavaFrame::default() })
}

/// A slice's name without the ids that differ at each occurrence: `Choreographer#doFrame 8412`, `owner tid: 977`.
pub fn family(name: &str) -> std::borrow::Cow<'_, str> {
    let is_id = |word: &str| {
        word.trim_matches(['(', ')', ',']).len() >= 3
            && word.trim_matches(['(', ')', ',']).bytes().all(|byte| byte.is_ascii_digit())
    };
    if !name.split(' ').any(is_id) {
        return name.into();
    }
    name.split(' ')
        .map(|word| if is_id(word) { crate::base::text::fold_digits(word) } else { word.to_owned() })
        .collect::<Vec<_>>()
        .join(" ")
        .into()
}
