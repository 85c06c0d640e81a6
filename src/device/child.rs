//! A child process that can be waited for a little at a time, and that ends when it is dropped.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::base::error::Result;
use crate::base::progress::Progress;

/// Twenty times what a drop box holds.
const MOST_OUTPUT: u64 = 256 << 20;
const TICK: Duration = Duration::from_millis(3);

pub struct Running {
    child: Child,
    out: Collector,
    err: Collector,
}

pub struct Finished {
    pub status: ExitStatus,
    pub out: String,
    pub err: String,
}

#[derive(Default)]
struct Collector {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: Option<JoinHandle<()>>,
}

impl Running {
    /// Collects whichever of its outputs the command pipes. It never reads the terminal, whose keys are ours.
    pub fn start(command: &mut Command, input: Option<String>) -> io::Result<Self> {
        let mut child = command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() }).spawn()?;
        if let Some((mut stdin, input)) = child.stdin.take().zip(input) {
            std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        }
        let out = child.stdout.take().map(Collector::of).unwrap_or_default();
        let err = child.stderr.take().map(Collector::of).unwrap_or_default();
        Ok(Self { child, out, err })
    }

    /// `None` if it still runs after that long.
    pub fn wait(&mut self, most: Duration, progress: &Progress) -> Result<Option<Finished>> {
        let started = Instant::now();
        loop {
            progress.check()?;
            if let Ok(Some(status)) = self.child.try_wait() {
                return Ok(Some(Finished { status, out: self.out.all(), err: self.err.all() }));
            }
            if started.elapsed() >= most {
                return Ok(None);
            }
            std::thread::sleep(TICK);
        }
    }

    pub fn output_so_far(&self) -> String {
        self.out.so_far()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Collector {
    fn of(pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let shared = bytes.clone();
        let reader = std::thread::spawn(move || {
            let mut pipe = pipe.take(MOST_OUTPUT);
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = pipe.read(&mut buffer) {
                shared.lock().unwrap_or_else(PoisonError::into_inner).extend(&buffer[..count]);
            }
        });
        Self { bytes, reader: Some(reader) }
    }

    /// A server that the child started can keep the pipe open for good, so its end is not waited for long.
    fn all(&self) -> String {
        let started = Instant::now();
        while self.reader.as_ref().is_some_and(|it| !it.is_finished()) && started.elapsed() < Duration::from_secs(2) {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.so_far()
    }

    /// On Windows, adb writes in text mode.
    fn so_far(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap_or_else(PoisonError::into_inner)).replace("\r\n", "\n")
    }
}

impl Finished {
    /// Why it failed, in its own words. Of an exception, that is the line above the stack.
    pub fn complaint(&self) -> String {
        let is_telling = |line: &&str| !line.is_empty() && !line.starts_with(['*', '\t']);
        let line = self.err.lines().rfind(is_telling).or_else(|| self.out.lines().rfind(is_telling));
        line.unwrap_or("no reason was given").trim().chars().take(300).collect()
    }
}
