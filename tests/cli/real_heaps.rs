//! Dumps that Android wrote, and cases whose figures are ahat's. `.ci/run` says where they are.

use serde_json::json;

use crate::support::*;

const ASYNC_TASK: &str = "corpus/heap/leakcanary-asynctask-pre-m.hprof.gz";

fn shared(path: &str) -> String {
    format!("{}/{path}", std::env::var("DEFROST_TEST_SHARED").expect("the folder of real files"))
}

fn leaked_classes(path: &str) -> Vec<String> {
    let report = Sandbox::new().json(&["leaks", &shared(path)]);
    let leaks = report["suspects"].as_array().unwrap().iter().filter(|suspect| suspect["leak"] == true);
    leaks.map(|leak| leak["class_name"].as_str().unwrap().rsplit('.').next().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs real dumps; .ci/run gives it them"]
fn the_real_dumps_have_their_known_leaks_and_no_other() {
    assert_eq!(leaked_classes(ASYNC_TASK), ["MainActivity", "Bitmap"]);
    assert_eq!(leaked_classes("corpus/heap/leakcanary-service-binder.hprof.gz"), ["LeakyService"]);
    assert!(leaked_classes("corpus/heap/ahat-O.hprof.gz").is_empty());
    let screens = Sandbox::new().json(&["leaks", &shared(ASYNC_TASK), "--class", "android.app.Activity"]);
    assert_eq!(each(&screens["suspects"], "leak"), json!([true, false]));
}

#[test]
#[ignore = "needs real dumps; .ci/run gives it them"]
fn every_picture_of_a_real_dump_is_saved_as_a_png() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&["bitmaps", &shared(ASYNC_TASK), "--save", "pictures"]);
    let largest = &report["bitmaps"][0];
    assert_eq!(json!([largest["width"], largest["height"], largest["bytes"]]), json!([200, 200, 160_000]));
    assert_eq!(report["files"].as_array().unwrap().len(), report["bitmaps"].as_array().unwrap().len());
    let picture = image::open(sandbox.path(report["files"][0].as_str().unwrap())).unwrap();
    assert_eq!((picture.width(), picture.height()), (200, 200));
}

#[test]
#[ignore = "needs real dumps; .ci/run gives it them"]
fn shadowed_fields_cleaners_headers_and_swap_are_as_ahat_and_android_have_them() {
    let sandbox = Sandbox::new();
    let case = |name: &str| shared(&format!("cases/heap/{name}"));
    assert_eq!(leaked_classes("cases/heap/shadowed-fields.hprof"), ["GoneActivity", "GoneFragment", "SyncService"]);
    assert_eq!(sandbox.json(&["leaks", &case("cleaner-already-run.hprof")])["native_bytes"], 0);
    let headers = case("array-headers.hprof");
    let classes = &sandbox.json(&["heap", &headers, "--diff-by", "bytes"])["classes"];
    assert_eq!(json!([classes[0]["bytes"], classes[1]["bytes"]]), json!([[1600], [412]]));
    let (first, last) = (case("meminfo-swap-1.txt"), case("meminfo-swap-2.txt"));
    sandbox.write("later.hprof", std::fs::read(&headers).unwrap());
    let report =
        sandbox.json(&["heap", &headers, "later.hprof", "--native-context", &first, "--native-context", &last]);
    assert_eq!(report["native_context"]["growing"], "native_heap");
}
