//! Running the real binary in a folder of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_defrost");

pub fn fixture(path: &str) -> String {
    format!("{}/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// A working directory and a home that no other test shares.
pub struct Sandbox {
    folder: tempfile::TempDir,
}

pub struct Run {
    pub exit: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self { folder: tempfile::tempdir().unwrap() };
        std::fs::create_dir(sandbox.path("")).unwrap();
        sandbox
    }

    /// With the demo's checkout and its `evidence` folder.
    pub fn with_demo() -> Self {
        let sandbox = Self::new();
        sandbox.out(&["demo", "--write", "."]);
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join("work").join(path)
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.path(path)).unwrap()
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    /// All that the binary sees of the environment. No proxy is among it, and no mirror, console or adb that exists.
    pub fn environment(&self) -> Vec<(&'static str, std::ffi::OsString)> {
        let mut variables = vec![
            ("TERM", "xterm-256color".into()),
            ("DEFROST_TP_MIRROR", "file:none".into()),
            ("DEFROST_ADB", "no-adb".into()),
            ("DEFROST_PLAY_URL", "file:none".into()),
            ("DEFROST_CRASHLYTICS_URL", "file:none".into()),
            ("SENTRY_URL", "file:none".into()),
        ];
        for name in ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"] {
            variables.push((name, self.home().into()));
        }
        variables.extend(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        variables
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(self.path("")).env_clear().envs(self.environment()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Stdout of a run that must succeed.
    pub fn out(&self, args: &[&str]) -> String {
        let run = self.run(args);
        assert_eq!(run.exit, 0, "{args:?}: {}", run.err);
        run.out
    }

    pub fn json(&self, args: &[&str]) -> Value {
        let report = serde_json::from_str(&self.out(&[args, &["--json"]].concat())).unwrap();
        let mut keys = BTreeSet::new();
        add_keys(args[0], &report, &mut keys);
        assert_documented(keys.iter().map(String::as_str));
        report
    }

    /// Runs git in the working directory, with arguments that have no spaces. Returns what it printed.
    pub fn git(&self, line: &str) -> String {
        let mut git = Command::new("git");
        git.args(line.split(' ')).current_dir(self.path("")).env_clear().envs(self.environment());
        let run = Run::of(&mut git);
        assert_eq!(run.exit, 0, "{line}: {}", run.err);
        run.out.trim_end().to_owned()
    }

    /// Commits every file, late in the evening of the author's first of March.
    pub fn commit(&self, author: &str, subject: &str) {
        self.git("add -A");
        let date = "--date 2026-03-01T23:30:00-0800";
        self.git(&format!("-c user.name={author} -c user.email=a@example.com commit -qm {subject} {date}"));
    }

    /// Checks for exit 2 and one message that holds all of `words`.
    pub fn refuses(&self, args: &[&str], words: &[&str]) {
        let run = self.run(args);
        assert_eq!(run.exit, 2, "{args:?}: {}", run.out);
        assert_has(&run.err, words);
        assert_eq!(run.err.matches("defrost: ").count(), 1, "{}", run.err);
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { exit: output.status.code().unwrap_or(-1), out: text(output.stdout), err: text(output.stderr) }
    }
}

/// Adds `path` and its type for the value and all that is in it. A null says only that the key is there.
pub fn add_keys(path: &str, value: &Value, keys: &mut BTreeSet<String>) {
    keys.insert(path.to_owned());
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            for item in items {
                add_keys(&format!("{path}[]"), item, keys);
            }
            "array"
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                add_keys(&format!("{path}.{key}"), field, keys);
            }
            "object"
        }
    };
    keys.insert(format!("{path}: {kind}"));
}

/// The names in the part of docs/json.md that is about this command, and in the shapes that all share.
fn documented_names(command: &str) -> BTreeSet<&'static str> {
    let sections = || include_str!("../../docs/json.md").split("\n## ");
    let headed = |word: &str| sections().find(|it| it.lines().next().unwrap().split([' ', ',']).any(|it| it == word));
    let parts = [headed(command).or(headed("other")), headed("Shared")];
    let code = parts.into_iter().flatten().flat_map(|section| section.split('`').skip(1).step_by(2));
    code.flat_map(|span| span.split(|c: char| !c.is_alphanumeric() && c != '_')).collect()
}

/// For paths as [`add_keys`] writes them. Detectors and their thresholds are in the page on traces.
#[track_caller]
pub fn assert_documented<'a>(paths: impl Iterator<Item = &'a str>) {
    let mut by_command = BTreeMap::new();
    let mut is_documented = |path: &'a str| {
        let is_a_threshold = path.contains(".thresholds.") || path.starts_with("calibrate.detectors.");
        let (command, key) = match path.split('.').collect::<Vec<_>>()[..] {
            ["export", command, _, ..] if !command.ends_with(']') => (command, path.rsplit('.').next().unwrap()),
            [command, .., key] => (command, key),
            _ => return true,
        };
        is_a_threshold || by_command.entry(command).or_insert_with(|| documented_names(command)).contains(key)
    };
    let missing: Vec<_> =
        paths.filter(|path| !path.contains(':') && !path.ends_with(']') && !is_documented(path)).collect();
    assert!(missing.is_empty(), "docs/json.md lacks {missing:#?}");
}

#[track_caller]
pub fn assert_has(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    for word in words {
        assert!(text.contains(word), "no {word:?} in:\n{text}");
    }
}

/// One key of every object in a list.
pub fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

pub fn text_of(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// An ART thread. A line that starts with `-` or `native:` is kept, and any other is a Java frame.
pub fn thread(name: &str, tid: u32, state: &str, lines: &[&str]) -> String {
    let line = |line: &&str| match *line {
        kept if kept.starts_with(['-', '|']) || kept.starts_with("native:") => format!("  {kept}\n"),
        whole if whole.ends_with(')') => format!("  at {whole}\n"),
        symbol => format!("  at {symbol}({}.java:10)\n", symbol.rsplit('.').nth(1).unwrap().split('$').next().unwrap()),
    };
    format!("\"{name}\" prio=5 tid={tid} {state}\n{}\n", lines.iter().map(line).collect::<String>())
}

pub fn dump(threads: &[String]) -> String {
    format!("----- pid 70 at 2026-01-02 03:04:05 -----\nCmd line: com.app\n\n{}----- end 70 -----\n", threads.concat())
}

pub fn idle_main() -> String {
    thread("main", 1, "Native", &["android.os.MessageQueue.nativePollOnce(Native method)", "android.os.Looper.loop"])
}

/// The JSON report on a text.
pub fn anr(text: &str) -> Value {
    Sandbox::new().write("anr.txt", text).json(&["anr", "anr.txt"])
}

pub fn anr_fixture(name: &str) -> Value {
    Sandbox::new().json(&["anr", &fixture(&format!("anr/{name}.txt"))])
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packer, bytes).unwrap();
    packer.finish().unwrap()
}

/// A loopback server that gives one request this status. Returns its address.
pub fn serve_once(status: &'static str) -> String {
    use std::io::{BufRead, BufReader, Write};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n")
    });
    address
}

pub fn zip(members: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, contents.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
