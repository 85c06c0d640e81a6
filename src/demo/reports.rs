//! A week of Plume's ANRs from the field, for grouping.

/// How many there are of each, main's state, and the top of its stack.
const OTHERS: [(usize, &str, &[&str]); 5] = [
    (
        7,
        "waiting",
        &[
            "java.lang.Object.wait(Native method)",
            "android.app.SharedPreferencesImpl.awaitLoadedLocked(SharedPreferencesImpl.java:279)",
            "com.example.plume.data.Settings.signature(Settings.kt:22)",
        ],
    ),
    (
        4,
        "native",
        &[
            "android.os.BinderProxy.transactNative(Native method)",
            "android.accounts.IAccountManager$Stub$Proxy.getAccounts(IAccountManager.java:1310)",
            "com.example.plume.data.Accounts.current(Accounts.kt:14)",
        ],
    ),
    (
        3,
        "native",
        &[
            "android.graphics.BitmapFactory.nativeDecodeByteArray(Native method)",
            "com.example.plume.ui.Avatars.decode(Avatars.kt:41)",
        ],
    ),
    (2, "native", &["android.os.MessageQueue.nativePollOnce(Native method)"]),
    (
        1,
        "native",
        &[
            "libcore.io.Linux.android_getaddrinfo(Native method)",
            "com.example.plume.sync.Server.isReachable(Server.kt:9)",
        ],
    ),
];
const OF_THE_LOCK: usize = 11;

pub fn all(freeze: &str) -> Vec<String> {
    let version = |number: usize| if number % 4 == 3 { ("411", "4.1.1") } else { ("412", "4.1.2") };
    let locks = (0..OF_THE_LOCK)
        .map(|number| freeze.replace("v412 (4.1.2)", &format!("v{} ({})", version(number).0, version(number).1)));
    let others = OTHERS.iter().flat_map(|(count, state, frames)| {
        let stack: String = frames.iter().chain(&["android.os.Looper.loop(Looper.java:294)"]).map(|frame| format!("       at {frame}\n")).collect();
        (0..*count).map(move |number| {
            let (code, name) = version(number);
            format!("# Crashlytics - Stack trace\n# Application: com.example.plume\n# Version: {name} ({code})\n\nmain ({state}):tid=1 systid=8120\n{stack}")
        })
    });
    locks.chain(others).collect()
}
