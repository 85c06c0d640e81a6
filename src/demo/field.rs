//! A week of Plume's ANRs in two releases, as `defrost pull play` would have saved them.

use serde_json::json;

use crate::anr::console::saved::{Saved, SavedSample};
use crate::anr::console::{Console, Issue, Period};

pub const FOLDER: &str = "field";
pub const BASELINE: &str = "4.1.1";
const RELEASES: [(&str, &str); 2] = [("411", BASELINE), ("412", "4.1.2")];
const SAMPLES: usize = 8;
/// Brand, name and API level.
const PHONES: [(&str, &str, u32); 4] =
    [("example", "Heron", 34), ("sample", "Wren 5", 33), ("example", "Egret", 35), ("acme", "Kite", 34)];

struct Planted {
    /// In each release.
    events: [u64; 2],
    /// The top of main's stack, or none for the demo's own freeze.
    stack: &'static [&'static str],
    /// The samples take turns.
    callers: &'static [&'static str],
    /// The only one that it happens on.
    phone: Option<usize>,
}

const SETTINGS: &[&str] = &[
    "java.lang.Object.wait(Native method)",
    "android.app.SharedPreferencesImpl.awaitLoadedLocked(SharedPreferencesImpl.java:279)",
    "com.example.plume.data.Settings.read(Settings.kt:31)",
    "com.example.plume.data.Settings.signature(Settings.kt:22)",
];
const COMPOSE: &str = "com.example.plume.ui.ComposeActivity.onCreate(ComposeActivity.kt:40)";
const REPLY: &str = "com.example.plume.ui.ReplyBar.bind(ReplyBar.kt:18)";
const CONTACTS: &str = "com.example.plume.ui.ContactRow.bind(ContactRow.kt:27)";
const STARTING: &str = "com.example.plume.PlumeApp.onCreate(PlumeApp.kt:19)";

/// Play files the one lock under two issues.
const ISSUES: [Planted; 6] = [
    Planted { events: [0, 1130], stack: &[], callers: &[], phone: None },
    Planted { events: [0, 410], stack: &[], callers: &[], phone: None },
    Planted { events: [640, 1190], stack: SETTINGS, callers: &[COMPOSE, COMPOSE, COMPOSE, REPLY], phone: None },
    Planted {
        events: [95, 620],
        stack: &[
            "android.graphics.BitmapFactory.nativeDecodeByteArray(Native method)",
            "com.example.plume.ui.Avatars.decode(Avatars.kt:41)",
        ],
        callers: &[CONTACTS],
        phone: Some(3),
    },
    Planted {
        events: [720, 310],
        stack: &[
            "android.os.BinderProxy.transactNative(Native method)",
            "android.accounts.IAccountManager$Stub$Proxy.getAccounts(IAccountManager.java:1310)",
            "com.example.plume.data.Accounts.current(Accounts.kt:14)",
        ],
        callers: &[STARTING],
        phone: None,
    },
    Planted {
        events: [260, 0],
        stack: &[
            "libcore.io.Linux.android_getaddrinfo(Native method)",
            "com.example.plume.sync.Server.isReachable(Server.kt:9)",
        ],
        callers: &[STARTING],
        phone: None,
    },
];

/// Each file's path under the demo's root, and its bytes.
pub fn files(freeze: &str) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for (planted, number) in ISSUES.iter().zip(1..) {
        let issue = planted.issue(number);
        for turn in 0..SAMPLES {
            let saved = Saved::new(vec![issue.clone()], Some(planted.sample(&issue, turn, freeze)));
            files.push((
                format!("{FOLDER}/play-{number}-{turn}.json"),
                serde_json::to_vec_pretty(&saved).unwrap_or_default(),
            ));
        }
    }
    files
}

impl Planted {
    fn issue(&self, number: usize) -> Issue {
        Issue {
            title: Some("Input dispatching timed out".to_owned()),
            link: Some(format!("https://console.example.com/plume/issues/{number}")),
            events: Some(self.events[0] + self.events[1]),
            users: Some((self.events[0] + self.events[1]) * 3 / 4),
            by_version: RELEASES.iter().map(|(code, _)| code.to_string()).zip(self.events).collect(),
            counted: Some(Period { pulled_at: "2026-03-10T09:00:00.000Z".to_owned(), days: 7 }),
            ..Issue::new(Console::Play, number.to_string())
        }
    }

    fn sample(&self, issue: &Issue, turn: usize, freeze: &str) -> SavedSample {
        let is_of_the_baseline = (turn as u64) * (self.events[0] + self.events[1]) < SAMPLES as u64 * self.events[0];
        let (code, name) = RELEASES[usize::from(!is_of_the_baseline)];
        let (brand, device, api_level) = PHONES[self.phone.unwrap_or(turn % PHONES.len())];
        let text = if self.stack.is_empty() {
            freeze.to_owned()
        } else {
            let frames =
                [self.stack, &[self.callers[turn % self.callers.len()], "android.os.Looper.loop(Looper.java:294)"]]
                    .concat();
            let state = if self.stack == SETTINGS { "Waiting" } else { "Native" };
            format!(
                "Package: com.example.plume v{code} ({name})\n\n\"main\" tid=1 {state}\n  at {}\n",
                frames.join("\n  at ")
            )
        };
        let report = json!({
            "reportText": text,
            "eventTime": format!("2026-03-0{}T08:00:00Z", 3 + turn.min(6)),
            "appVersion": {"versionCode": code},
            "osVersion": {"apiLevel": api_level.to_string()},
            "deviceModel": {"marketingName": device, "deviceId": {"buildBrand": brand}},
        });
        SavedSample {
            id: format!("{}-{turn}", issue.id),
            link: issue.link.clone(),
            package: Some("com.example.plume".to_owned()),
            report,
        }
    }
}
