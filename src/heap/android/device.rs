//! The phone and the app that a dump is of, as far as it says.

use serde::Serialize;

use crate::heap::graph::Objects;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Device {
    pub api_level: Option<u32>,
    pub manufacturer: Option<String>,
    pub package: Option<String>,
}

impl Device {
    pub fn of(objects: &Objects) -> Self {
        let version = objects.classes.named("android.os.Build$VERSION");
        let package = || {
            let thread = objects.in_static("android.app.ActivityThread", "sCurrentActivityThread")?;
            thread.follow("mBoundApplication")?.follow("appInfo")?.text_of("packageName")
        };
        Self {
            api_level: version.and_then(|it| it.static_value("SDK_INT")).filter(|&it| it > 0).map(|it| it as u32),
            manufacturer: objects.in_static("android.os.Build", "MANUFACTURER").and_then(|name| name.text()),
            package: package(),
        }
    }
}
