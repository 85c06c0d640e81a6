//! The classes and callbacks that the framework names in its trace sections.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::pattern;

/// The start of a slice of the framework's, and the method that it calls in the class that it names.
#[rustfmt::skip]
const CALLBACKS: &[(&str, &str)] = &[
    ("serviceCreate", "onCreate"), ("serviceStart", "onStartCommand"), ("serviceBind", "onBind"), ("serviceStop", "onDestroy"),
    ("performCreate", "onCreate"), ("performStart", "onStart"), ("performResume", "onResume"), ("performPause", "onPause"),
    ("performStop", "onStop"), ("performDestroy", "onDestroy"), ("broadcastReceive", "onReceive"),
];

/// Those of `serviceCreate: com.app.Sync`, or of ART's `Lcom/app/Sync;`.
pub fn classes_in(slice: &str) -> Vec<String> {
    static CLASS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[a-z][a-z0-9_]*(?:\.[a-z][a-z0-9_]*)+\.[A-Z][A-Za-z0-9_$]*"));
    if !slice.contains(['.', '/']) {
        return Vec::new();
    }
    // A component is written `com.app/.Sync` too.
    let dotted = slice.replace("/.", ".");
    let dotted = if slice.ends_with(';') { dotted.replace('/', ".") } else { dotted };
    CLASS.find_iter(&dotted).map(|found| found.as_str().to_owned()).collect()
}

pub fn method_of(slice: &str) -> Option<&'static str> {
    CALLBACKS.iter().find(|(start, _)| slice.starts_with(start)).map(|(_, method)| *method)
}
