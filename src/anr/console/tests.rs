use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::anr::model::ThreadState;
use crate::code::frame::Frame;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "format", "version", "issues", "sample", "report", "reportText", "errorReportCount", "name", "issue", "metrics", "eventsCount",
    "threads", "exceptions", "frames", "symbol", "line", "address", "stacktrace", "entries", "groupID", "permalink", "count", "id",
];

fn any_json() -> impl Strategy<Value = Value> {
    let words = prop::sample::select(vec![
        "defrost-pull",
        "",
        "-1",
        "a.B.c",
        "18446744073709551615",
        "\"main\" tid=1 Native\n",
    ]);
    let leaf = prop_oneof![Just(Value::Null), any::<i64>().prop_map(Value::from), words.prop_map(Value::from)];
    leaf.prop_recursive(5, 40, 5, |inner| {
        let object = btree_map(prop::sample::select(KEYS), inner.clone(), 0..6).prop_map(|fields| json!(fields));
        prop_oneof![vec(inner, 0..3).prop_map(Value::from), object]
    })
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(512))]

    #[test]
    fn any_json_with_their_keys_reads_the_same_compact_or_indented(json in any_json()) {
        let read = |text: String| parse(&text).map(|dump| (dump.entries.len(), dump.issues, dump.mistake.is_some()));
        prop_assert_eq!(read(json.to_string()), read(format!("{json:#}")));
    }

    #[test]
    fn a_reply_that_is_cut_anywhere_gives_no_part_of_itself(cut in 40..130usize) {
        let report = json!({"reportText": "\"main\" tid=1 Native\n  at a.B.c(B.kt:1)"});
        let text = json!({"errorReports": [report, report]}).to_string();
        prop_assert!(parse(&text[..cut]).unwrap().entries.is_empty());
    }
}

#[test]
fn a_crashlytics_thread_has_its_native_and_java_frames_and_its_state() {
    let frames = json!([
        {"symbol": "decode", "library": "libcodec.so", "address": "4096", "file": "codec.c", "line": "7"},
        {"symbol": "com.app.Codec.decode", "file": "Codec.kt", "line": "0"},
        {"symbol": "com.app.Player.start", "file": "SourceFile", "line": 12},
    ]);
    let event = json!({"threads": [{"name": "main", "threadState": "THREAD_STATE_NATIVE_WAITING", "frames": frames}]});
    let thread = crashlytics::event(&event).unwrap().snapshots.remove(0).threads.remove(0);
    let frames: Vec<_> = thread.frames.iter().map(Frame::brief).collect();
    assert_eq!(frames, ["decode(codec.c:7)", "Codec.decode(Native method)", "Player.start"]);
    assert_eq!(thread.state, ThreadState::Native);
}

#[test]
fn each_of_plays_reports_has_its_own_commit_or_none() {
    let stamp = format!("repositories {{ system: GIT revision: \"{}\" }}", "a".repeat(40));
    let dump = crate::anr::parse(&json!([{"reportText": "", "vcsInformation": stamp}, {"reportText": ""}]).to_string());
    assert!(
        dump.entries[0].facts.commit.is_some() && dump.entries[1].facts.commit.is_none() && dump.commits.is_empty()
    );
}
