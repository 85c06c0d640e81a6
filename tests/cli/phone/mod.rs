//! Capture with the real `adb` against a simulated phone. `.ci/run` installs the one and says where the other is.
//!
//! Each test has an adb server of its own, on a private port, that looks for no USB device, emulator or mDNS service.

/// Runs each of these functions at API levels 28, 31 and 35.
macro_rules! at_each_api {
    ($($test:ident),* $(,)?) => {
        at_each_api!(@ api_28 28 $($test)*);
        at_each_api!(@ api_31 31 $($test)*);
        at_each_api!(@ api_35 35 $($test)*);
    };
    (@ $module:ident $api:literal $($test:ident)*) => {
        mod $module {$(
            #[test]
            #[ignore = "needs adb and the simulated phone; .ci/run gives it both"]
            fn $test() {
                super::$test($api);
            }
        )*}
    };
}

mod commands;
mod faults;
mod workbench;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::*;

const EVIDENCE: &str = "--anr evidence/anr.txt --meminfo evidence/meminfo.txt --trace evidence/run-1.perfetto-trace \
                        --hprof evidence/heap-1.hprof evidence/heap-2.hprof evidence/heap-3.hprof";

/// The demo's checkout, configured for its app, with phones attached.
pub struct Desk {
    pub sandbox: Sandbox,
    port: String,
    phones: Vec<Child>,
    pub serials: Vec<String>,
}

impl Desk {
    pub fn empty() -> Self {
        /// So that no other test takes the port between our finding it and the server's start.
        static CHOOSING: Mutex<()> = Mutex::new(());
        let sandbox = Sandbox::with_demo();
        sandbox.write("defrost.yml", "project: {package: com.example.plume}\nrunner: {duration_ms: 3000}\n");
        std::fs::create_dir_all(sandbox.home()).unwrap();
        let _choosing = CHOOSING.lock().unwrap_or_else(PoisonError::into_inner);
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let desk = Self { sandbox, port, phones: Vec::new(), serials: Vec::new() };
        desk.adb(&["start-server"]);
        desk
    }

    pub fn with(api: u32, flags: &str) -> Self {
        let mut desk = Self::empty();
        desk.plug(api, flags);
        desk
    }

    pub fn plug(&mut self, api: u32, flags: &str) {
        let shared = std::env::var("DEFROST_TEST_SHARED").expect("the folder of test tools");
        let number = self.phones.len();
        let own =
            format!("--api {api} --exit-with-stdin --time-scale 0.2 --left ../left-{number} --log ../log-{number}");
        let mut phone = Command::new(format!("{shared}/tools/fake-device"));
        phone.args(format!("{own} {EVIDENCE} {flags}").split_whitespace()).current_dir(self.sandbox.path(""));
        let mut phone = phone.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let serial = BufReader::new(phone.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        self.phones.push(phone);
        self.adb(&["connect", &serial]);
        self.serials.push(serial);
    }

    pub fn variables(&self) -> Vec<(&str, &str)> {
        let off = ["ADB_MDNS", "ADB_EMU", "ADB_USB", "ADB_LOCAL_TRANSPORT_MAX_PORT"].map(|name| (name, "0"));
        [&off[..], &[("ANDROID_ADB_SERVER_PORT", &self.port), ("DEFROST_ADB", "adb")]].concat()
    }

    pub fn adb(&self, args: &[&str]) -> String {
        let mut adb = Command::new("adb");
        adb.args(args).env_clear().envs(self.sandbox.environment()).envs(self.variables());
        Run::of(adb.env("TMPDIR", self.sandbox.home()).stdin(Stdio::null())).out
    }

    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = self.sandbox.command(&words.iter().map(String::as_str).collect::<Vec<_>>());
        command.envs(self.variables());
        command
    }

    /// The files of a capture that must succeed and leave the phone clean.
    #[track_caller]
    pub fn files(&self, line: &str) -> Vec<String> {
        let run = Run::of(&mut self.command(&format!("{line} --json")));
        assert_eq!(run.exit, 0, "{line}: {}", run.err);
        self.is_clean();
        serde_json::from_value(serde_json::from_str::<Value>(&run.out).unwrap()["files"].clone()).unwrap()
    }

    /// Checks for exit 2 and a last message with these words. Returns the endings of the files that were kept.
    #[track_caller]
    pub fn fails(&self, line: &str, words: &[&str]) -> Vec<String> {
        let run = Run::of(&mut self.command(&format!("{line} -o out")));
        assert_eq!(run.exit, 2, "{line}: {}{}", run.out, run.err);
        assert_has(run.err.lines().last().unwrap(), words);
        self.kept(&run.out)
    }

    /// Exactly the files that were listed are in the folder.
    #[track_caller]
    pub fn kept(&self, listed: &str) -> Vec<String> {
        let there = self.sandbox.path("out").read_dir().map_or(0, Iterator::count);
        assert_eq!(there, listed.lines().count(), "{listed}");
        listed.lines().map(|path| path.split_once('.').unwrap().1.to_owned()).collect()
    }

    /// The answer of a command on these files.
    pub fn answer(&self, command: &str, files: &[String]) -> Value {
        self.sandbox.json(&[command].into_iter().chain(files.iter().map(String::as_str)).collect::<Vec<_>>())
    }

    pub fn log(&self) -> String {
        self.sandbox.read("../log-0")
    }

    pub fn left(&self) -> Value {
        serde_json::from_str(&self.sandbox.read("../left-0")).unwrap()
    }

    /// The phone writes its state just after it has answered.
    #[track_caller]
    pub fn is_clean(&self) {
        let clean = json!({"files": [], "tracing": [], "changed": {}});
        assert!(within(Duration::from_secs(30), || self.left() == clean), "{}", self.left());
    }

    #[track_caller]
    pub fn until_asked(&self, words: &str) {
        assert!(within(Duration::from_secs(30), || self.log().contains(words)), "no {words} in {}", self.log());
    }

    pub fn plug_back_in(&self) {
        self.adb(&["disconnect"]);
        self.adb(&["connect", &self.serials[0]]);
    }
}

pub fn within(patience: Duration, is_so: impl Fn() -> bool) -> bool {
    let started = Instant::now();
    while !is_so() && started.elapsed() < patience {
        std::thread::sleep(Duration::from_millis(10));
    }
    is_so()
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.adb(&["kill-server"]);
        for phone in &mut self.phones {
            let _ = phone.wait();
        }
    }
}
