//! The SDKs that apps carry, by the names that their users know.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::names;

/// Each with its packages, and what the names of its native libraries start with.
#[rustfmt::skip]
const SDKS: &[(&str, &[&str])] = &[
    ("Google Mobile Ads", &["com.google.android.gms.ads", "com.google.android.gms.internal.ads", "com.google.ads", "com.google.unity.ads"]),
    ("Google Maps", &["com.google.android.gms.maps", "com.google.android.gms.internal.maps", "com.google.maps"]),
    ("Firebase Analytics", &["com.google.android.gms.measurement", "com.google.android.gms.internal.measurement", "com.google.firebase.analytics"]),
    ("Google Cast", &["com.google.android.gms.cast"]),
    ("Google Play services", &["com.google.android.gms"]),
    ("Play Billing", &["com.android.billingclient"]),
    ("Play Core", &["com.google.android.play"]),
    ("Crashlytics", &["com.google.firebase.crashlytics", "com.crashlytics", "io.fabric", "libcrashlytics"]),
    ("Firebase", &["com.google.firebase", "com.google.android.datatransport", "io.invertase.firebase"]),
    ("ML Kit", &["com.google.mlkit"]),
    ("ExoPlayer", &["com.google.android.exoplayer", "com.google.android.exoplayer2", "androidx.media3"]),
    ("WorkManager", &["androidx.work"]),
    ("Room", &["androidx.room", "androidx.sqlite"]),
    ("Flutter", &["io.flutter", "libflutter", "libapp.so"]),
    ("React Native", &["com.facebook.react", "com.facebook.hermes", "com.facebook.jni", "com.facebook.yoga", "libreact", "libhermes", "libjsc", "libfbjni"]),
    ("Reanimated", &["com.swmansion.reanimated", "com.swmansion.worklets", "libreanimated", "libworklets"]),
    ("React Native Screens", &["com.swmansion.rnscreens"]),
    ("React Native Gesture Handler", &["com.swmansion.gesturehandler"]),
    ("Expo", &["expo.modules"]),
    ("Unity Ads", &["com.unity3d.ads", "com.unity3d.services"]),
    ("Unity", &["com.unity3d", "bitter.jnibridge", "libunity", "libil2cpp"]),
    ("Unreal Engine", &["com.epicgames", "libUE4", "libUnreal"]),
    ("Godot", &["org.godotengine", "libgodot"]),
    ("libGDX", &["com.badlogic.gdx", "libgdx"]),
    ("Cocos", &["org.cocos2dx", "com.cocos", "libcocos"]),
    ("SDL", &["org.libsdl", "libSDL"]),
    ("Qt", &["org.qtproject", "libQt"]),
    (".NET", &["mono", "libmono", "libxamarin"]),
    ("Cordova", &["org.apache.cordova"]),
    ("Capacitor", &["com.getcapacitor"]),
    ("Meta Audience Network", &["com.facebook.ads"]),
    ("the Facebook SDK", &["com.facebook.appevents", "com.facebook.internal", "com.facebook.login"]),
    ("SoLoader", &["com.facebook.soloader"]),
    ("AppLovin", &["com.applovin"]),
    ("ironSource", &["com.ironsource"]),
    ("Vungle", &["com.vungle"]),
    ("Chartboost", &["com.chartboost"]),
    ("InMobi", &["com.inmobi"]),
    ("Mintegral", &["com.mbridge"]),
    ("Pangle", &["com.bytedance.sdk"]),
    ("Fyber", &["com.fyber"]),
    ("Tapjoy", &["com.tapjoy"]),
    ("AdColony", &["com.adcolony"]),
    ("MoPub", &["com.mopub"]),
    ("Appodeal", &["com.appodeal"]),
    ("SafeDK", &["com.safedk"]),
    ("Yandex Mobile Ads", &["com.yandex.mobile.ads"]),
    ("AppMetrica", &["io.appmetrica", "com.yandex.metrica"]),
    ("Sentry", &["io.sentry", "libsentry"]),
    ("Bugsnag", &["com.bugsnag.android", "libbugsnag"]),
    ("Embrace", &["io.embrace", "libembrace"]),
    ("Instabug", &["com.instabug"]),
    ("Datadog", &["com.datadog.android", "libdatadog"]),
    ("New Relic", &["com.newrelic"]),
    ("Bugly", &["com.tencent.bugly", "libBugly"]),
    ("Matrix", &["com.tencent.matrix"]),
    ("App Center", &["com.microsoft.appcenter"]),
    ("ACRA", &["org.acra"]),
    ("LeakCanary", &["leakcanary", "shark", "com.squareup.leakcanary"]),
    ("Chucker", &["com.chuckerteam"]),
    ("AppsFlyer", &["com.appsflyer"]),
    ("Adjust", &["com.adjust.sdk"]),
    ("Branch", &["io.branch"]),
    ("Amplitude", &["com.amplitude"]),
    ("Mixpanel", &["com.mixpanel"]),
    ("Segment", &["com.segment.analytics"]),
    ("PostHog", &["com.posthog"]),
    ("Flurry", &["com.flurry"]),
    ("Umeng", &["com.umeng"]),
    ("Braze", &["com.braze", "com.appboy"]),
    ("CleverTap", &["com.clevertap"]),
    ("MoEngage", &["com.moengage"]),
    ("Leanplum", &["com.leanplum"]),
    ("Airship", &["com.urbanairship"]),
    ("OneSignal", &["com.onesignal"]),
    ("Intercom", &["io.intercom"]),
    ("Marketing Cloud", &["com.salesforce.marketingcloud"]),
    ("Adobe Experience Platform", &["com.adobe.marketing"]),
    ("LaunchDarkly", &["com.launchdarkly"]),
    ("RevenueCat", &["com.revenuecat"]),
    ("Stripe", &["com.stripe"]),
    ("the AWS SDK", &["com.amazonaws", "com.amplifyframework"]),
    ("MapLibre", &["org.maplibre", "libmaplibre"]),
    ("Mapbox", &["com.mapbox", "libmapbox"]),
    ("osmdroid", &["org.osmdroid"]),
    ("WebRTC", &["org.webrtc", "libjingle"]),
    ("Agora", &["io.agora", "libagora"]),
    ("Twilio", &["com.twilio"]),
    ("ijkplayer", &["tv.danmaku.ijk", "libijk"]),
    ("libVLC", &["org.videolan.libvlc", "libvlc"]),
    ("Rive", &["app.rive", "librive"]),
    ("Lottie", &["com.airbnb.lottie"]),
    ("Glide", &["com.bumptech.glide"]),
    ("Realm", &["io.realm", "librealm"]),
    ("ObjectBox", &["io.objectbox", "libobjectbox"]),
    ("SQLCipher", &["net.sqlcipher", "net.zetetic", "libsqlcipher"]),
    ("requery's SQLite", &["io.requery"]),
    ("WCDB", &["com.tencent.wcdb", "libwcdb"]),
    ("ORMLite", &["com.j256.ormlite"]),
    ("MMKV", &["com.tencent.mmkv", "libmmkv"]),
    ("android-job", &["com.evernote.android.job"]),
    ("Bouncy Castle", &["org.bouncycastle", "org.spongycastle"]),
    ("Joda-Time", &["org.joda"]),
    ("ThreeTen", &["org.threeten"]),
    ("jsoup", &["org.jsoup"]),
    ("ZXing", &["com.google.zxing", "com.journeyapps"]),
    ("Logback", &["ch.qos.logback"]),
    ("RxDogTag", &["com.uber.rxdogtag"]),
];

/// The SDK that a frame belongs to, if it is one that we know.
pub fn name_of(frame: &Frame) -> Option<&'static str> {
    match (frame.java_symbol(), frame) {
        (None, Frame::Native(native)) => of_native_library(native.library()),
        _ => of_class(names::parent(frame.symbol())),
    }
}

/// The longest package decides.
pub fn of_class(class: &str) -> Option<&'static str> {
    static BY_PACKAGE: LazyLock<FxHashMap<&str, &str>> =
        LazyLock::new(|| SDKS.iter().flat_map(|(name, packages)| packages.iter().map(|it| (*it, *name))).collect());
    class.rmatch_indices('.').find_map(|(end, _)| BY_PACKAGE.get(&class[..end]).copied())
}

pub fn names() -> impl Iterator<Item = &'static str> {
    SDKS.iter().map(|(name, _)| *name)
}

pub fn of_native_library(library: &str) -> Option<&'static str> {
    let is_its = |start: &&str| start.starts_with("lib") && names::starts_with(library, start);
    SDKS.iter().find(|(_, starts)| starts.iter().any(is_its)).map(|(name, _)| *name)
}
