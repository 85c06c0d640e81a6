//! Native frames against libraries that the C compiler makes here, held to binutils.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const CODEC: &str = "#include <unistd.h>
static inline __attribute__((always_inline)) void wait_for_frame(int tries) {
    usleep(tries);
}
static inline __attribute__((always_inline)) void drain(int tries) {
    for (int at = 0; at < tries; at++)
        wait_for_frame(at);
}
__attribute__((noinline)) static int decode(int tries) {
    drain(tries);
    return tries * 3;
}
int Java_com_app_Codec_run(int tries) {
    return decode(tries) + 1;
}
";
const SOURCE: &str = "app/src/main/cpp/codec.c";
const ID: &str = "aaaa5555aaaa5555";

fn tool(sandbox: &Sandbox, line: &str) -> String {
    let mut words = line.split(' ');
    let run = Run::of(Command::new(words.next().unwrap()).args(words).current_dir(sandbox.path("")));
    assert_eq!(run.exit, 0, "{line}: {}", run.err);
    run.out
}

/// With a section for each function, as the NDK compiles.
fn compile(sandbox: &Sandbox, library: &str, id: &str, flags: &str) {
    sandbox.write(library, "");
    tool(
        sandbox,
        &format!("cc -O2 -shared -fPIC -ffunction-sections {flags} -Wl,--build-id=0x{id} -o {library} {SOURCE}"),
    );
}

/// With `libs/libcodec.so`.
fn built() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(SOURCE, CODEC);
    compile(&sandbox, "libs/libcodec.so", ID, "-g");
    sandbox
}

/// Every address of the two functions.
fn addresses(sandbox: &Sandbox) -> Vec<u64> {
    let symbols = tool(sandbox, "nm -S libs/libcodec.so");
    let ours = symbols.lines().filter(|line| line.ends_with(" decode") || line.ends_with("_run"));
    let range = |line: &str| {
        let numbers: Vec<_> = line.split(' ').map_while(|hex| u64::from_str_radix(hex, 16).ok()).collect();
        numbers[0]..numbers[0] + numbers[1]
    };
    ours.flat_map(range).collect()
}

/// Function, file and line, the innermost first.
fn by_binutils(sandbox: &Sandbox, addresses: &[u64]) -> Vec<Value> {
    let addresses: Vec<_> = addresses.iter().map(|address| format!("{address:#x}")).collect();
    let answer = tool(sandbox, &format!("addr2line -if -e libs/libcodec.so {}", addresses.join(" ")));
    let lines: Vec<_> = answer.lines().collect();
    let frame = |pair: &[&str]| {
        let (file, line) = pair[1].split(" (discriminator").next().unwrap().rsplit_once(':').unwrap();
        json!([pair[0], file, line.parse::<u32>().ok()])
    };
    lines.chunks(2).map(frame).collect()
}

fn write_report(sandbox: &Sandbox, frames: &[String]) {
    let java = ["com.app.Codec.run(Native method)", "com.app.Player.start", "android.os.Looper.loop"];
    let top = "native: #00 pc 1 /apex/libc.so (nanosleep+4) (BuildId: 11)";
    let lines: Vec<_> = [top].into_iter().chain(frames.iter().map(String::as_str)).chain(java).collect();
    sandbox.write("anr.txt", dump(&[thread("main", 1, "Native", &lines)]));
}

/// Main is asleep in the innermost inlined function. `after` follows the address on the frame's line.
fn asleep(after: &str) -> Sandbox {
    let sandbox = built();
    let is_asleep = |&at: &u64| by_binutils(&sandbox, &[at])[0][2] == 3;
    let address = addresses(&sandbox).into_iter().find(is_asleep).unwrap();
    write_report(&sandbox, &[format!("native: #01 pc {address:08x} /data/app/x/{after}")]);
    sandbox
}

fn with_id() -> Sandbox {
    asleep(&format!("lib/arm64/libcodec.so (BuildId: {ID})"))
}

fn report(sandbox: &Sandbox, symbols: &str) -> Value {
    sandbox.json(&["anr", "anr.txt", "--symbols", symbols])
}

const ANSWER: &str = "Main is asleep at wait_for_frame(codec.c:3) under Player.start(Player.java:10)";

#[test]
fn every_address_of_an_optimised_build_reads_as_binutils_reads_it() {
    for flags in ["-g", "-gdwarf-4", "-g -gz"] {
        let sandbox = built();
        compile(&sandbox, "libs/libcodec.so", ID, flags);
        let addresses = addresses(&sandbox);
        let line = |address| format!("native: #01 pc {address:08x} /data/app/x/libcodec.so (BuildId: {ID})");
        write_report(&sandbox, &addresses.iter().map(line).collect::<Vec<_>>());
        let report = report(&sandbox, "libs/libcodec.so");
        let frames = &report["main"]["native_frames"].as_array().unwrap()[1..];
        let ours: Vec<_> = frames.iter().map(|it| json!([it["function"], it["file"], it["line"]])).collect();
        assert_eq!(ours, by_binutils(&sandbox, &addresses), "{flags}");
        assert!(ours.len() > addresses.len(), "nothing was inlined");
    }
}

#[test]
fn the_verdict_and_the_fingerprint_read_the_symbols() {
    let sandbox = with_id();
    let bare = sandbox.json(&["anr", "anr.txt"]);
    assert_has(&bare["limits"], &[&format!("libcodec.so with build id {ID}")]);
    let named = report(&sandbox, "libs");
    assert_eq!(named["verdict"]["summary"], ANSWER);
    assert_eq!(named["verdict"]["frames"][0]["frame"], "wait_for_frame(codec.c:3) [libcodec.so]");
    assert_eq!(each(&named["main"]["native_frames"], "inlined"), json!([null, true, true, false]));
    assert_ne!(named["verdict"]["fingerprint"], bare["verdict"]["fingerprint"]);
    let groups = sandbox.json(&["group", "anr.txt", "--symbols", "libs"]);
    assert_eq!(groups["groups"][0]["fingerprint"], named["verdict"]["fingerprint"]);
}

#[test]
fn plays_zip_names_a_library_that_the_report_knows_only_as_the_apk() {
    let sandbox = asleep(&format!("base.apk (offset 4000) (BuildId: {ID})"));
    compile(&sandbox, "other.so", "bbbb", "-g -O0");
    let members = [
        ("arm64-v8a/libcodec.so.dbg", sandbox.bytes("libs/libcodec.so")),
        ("x86/libcodec.so.dbg", sandbox.bytes("other.so")),
    ];
    sandbox.write("native-debug-symbols.zip", zip(&members));
    assert_eq!(report(&sandbox, "native-debug-symbols.zip")["verdict"]["summary"], ANSWER);
}

#[test]
fn auto_mapping_takes_the_unstripped_copy_from_the_build_folders() {
    let sandbox = with_id();
    compile(&sandbox, "app/build/intermediates/cxx/a/libcodec.so", ID, "-s");
    let stripped = sandbox.json(&["anr", "anr.txt", "--auto-mapping"]);
    assert_has(&stripped["limits"], &["Pass the unstripped one"]);
    compile(&sandbox, "app/build/intermediates/merged_native_libs/release/libcodec.so", ID, "-g");
    assert_eq!(sandbox.json(&["anr", "anr.txt", "--auto-mapping"])["verdict"]["summary"], ANSWER);
}

#[test]
fn a_symbol_table_alone_gives_the_function() {
    let sandbox = with_id();
    compile(&sandbox, "libcodec.so.sym", ID, "-g0");
    assert_has(&report(&sandbox, "libcodec.so.sym")["verdict"]["summary"], &["asleep at decode under"]);
}

#[test]
fn another_builds_library_is_never_used() {
    let report = report(&asleep("libcodec.so (BuildId: cccc)"), "libs");
    assert_eq!(report["main"]["stack"][1], "??? [libcodec.so]");
    assert_has(&report["limits"], &["build id cccc", &format!("another build's ({ID})")]);
}

#[test]
fn a_match_by_name_is_a_guess_and_is_not_made_against_the_evidence() {
    let sandbox = asleep("lib/arm64/libcodec.so");
    compile(&sandbox, "libs/x86/libcodec.so", "bbbb", "-g");
    let guessed = report(&sandbox, "libs");
    assert_has(&guessed["verdict"]["summary"], &["wait_for_frame(codec.c:3) (a guess)"]);
    assert_has(&guessed["limits"], &["only the name was matched"]);
    compile(&sandbox, "libs/older/libcodec.so", "cccc", "-g");
    assert_has(&report(&sandbox, "libs")["limits"], &["several builds"]);
    assert_has(&report(&asleep("libcodec.so (encode+8)"), "libs")["limits"], &["other functions than the report"]);
}

#[test]
fn a_path_without_a_library_or_with_a_cut_one_is_refused() {
    let sandbox = with_id();
    sandbox.write("cut.so", &sandbox.bytes("libs/libcodec.so")[..3000]);
    for (path, cause) in [("app", "no native library"), ("gone.so", "no such file"), ("cut.so", "cut short")] {
        sandbox.refuses(&["anr", "anr.txt", "--symbols", path], &[path, cause]);
    }
}

#[test]
fn native_lines_are_placed_quoted_and_checked() {
    let sandbox = with_id();
    sandbox.write("other/codec.c", "");
    let places = &report(&sandbox, "libs")["places"];
    assert_eq!(each(places, "path"), json!([SOURCE, SOURCE, SOURCE]));
    assert_eq!(json!([each(places, "line"), each(places, "stale")]), json!([[3, 7, 10], [false, false, false]]));
    assert_has(sandbox.out(&["export", "anr.txt", "--symbols", "libs"]), &["```c\n", ">    3      usleep(tries);"]);
    sandbox.write(SOURCE, format!("{}{CODEC}", "// new\n".repeat(20)));
    let places = &report(&sandbox, "libs")["places"];
    assert_eq!(json!([each(places, "function_line"), places[0]["stale"]]), json!([[22, 27, 30], true]));
    std::fs::remove_file(sandbox.path(SOURCE)).unwrap();
    assert_eq!(report(&sandbox, "libs")["places"], json!([]));
    assert_eq!(report(sandbox.write("other/codec.c", CODEC), "libs")["places"][0]["moved"], true);
}
