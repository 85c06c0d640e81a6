use serde_json::json;

use crate::support::*;

const DUMP: &str = "evidence/heap-3.hprof";

#[test]
fn a_string_leads_through_its_referrer_to_the_leak_and_never_reaches_the_ticket() {
    let sandbox = Sandbox::with_demo();
    let strings = &sandbox.json(&["objects", DUMP, "--text", "part 14"])["objects"];
    assert_eq!(each(strings, "value"), json!(["Re: trip photos, part 14"]));
    let referrer = &sandbox.json(&["objects", DUMP, "--id", &strings[0]["id"].to_string()])["held_by"][0];
    assert_eq!(referrer["reference"], "com.example.plume.ui.MessageActivity.subject");
    let screen = sandbox.json(&["objects", DUMP, "--id", &format!("{:#x}", referrer["id"].as_u64().unwrap())]);
    assert_eq!(each(&screen["fields"], "name"), json!(["attachment", "subject", "preview", "mDestroyed"]));
    assert_eq!(screen["path"][1], "static com.example.plume.sync.SyncEvents.listeners");
    assert!(!sandbox.out(&["export", "evidence"]).contains("trip photos"));
}

#[test]
fn a_class_lists_its_subclasses_instances_with_their_state() {
    let report = Sandbox::with_demo().json(&["objects", DUMP, "--class", "Activity", "--top", "2"]);
    assert_eq!(json!([report["count"], report["objects"].as_array().unwrap().len()]), json!([15, 2]));
    assert_eq!(report["objects"][0]["value"], "destroyed Activity: mDestroyed is true");
}

#[test]
fn an_id_or_a_class_that_the_dump_lacks_is_refused() {
    let sandbox = Sandbox::with_demo();
    sandbox.refuses(&["objects", DUMP, "--id", "7"], &["heap-3.hprof", "no object 0x7"]);
    sandbox.refuses(&["objects", DUMP, "--class", "Nobody"], &["no class `Nobody`"]);
}

#[test]
fn bitmaps_without_pixels_have_their_native_size_and_are_only_perhaps_copies() {
    let sandbox = Sandbox::with_demo();
    let second = &sandbox.json(&["bitmaps", DUMP])["bitmaps"][1];
    assert_eq!(json!([second["width"], second["bytes"], second["duplicate_of"]]), json!([1080, 1080 * 360 * 4, null]));
    assert_eq!(second["holder"], "com.example.plume.sync.SyncEvents.listeners");
    assert_has(sandbox.run(&["bitmaps", DUMP, "--save", "pictures"]).err, &["No picture was saved"]);
    assert!(!sandbox.path("pictures").exists());
}
