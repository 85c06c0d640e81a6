//! trace_processor as a child process, spoken to in its RPC over stdin and stdout, one request at a time.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use prost::Message;
use serde::Serialize;

use super::messages::{CellsBatch, Method, QueryArgs, Rpc, RpcStream, cell_type};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::input::Seekable;

/// The first byte of each message: the field `msg`, with a length to follow.
const MESSAGE_TAG: u8 = 0x0a;
const CHUNK: u64 = 1 << 20;
const LARGEST_REPLY: usize = 1 << 30;
/// Only the first answer has a deadline. A query may take as long as it likes, and can be cancelled.
const START_UP: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    /// A blob is written in hex.
    Text(String),
}

impl Cell {
    pub fn integer(&self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(*number) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Integer(number) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
        }
    }
}

#[derive(Default, Serialize)]
pub struct QueryResult {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// With those that were not kept.
    #[serde(skip)]
    pub row_count: usize,
}

impl QueryResult {
    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| row[column].text().is_none())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It needs no table of raw kernel events, which takes much memory.
    Model,
    UsersSql,
}

pub struct Session {
    pub version: String,
    child: Child,
    guardian: Option<Child>,
    /// They are written on a thread, since an engine that has stopped reading would hold a write up for good.
    requests: Sender<Vec<u8>>,
    writer: JoinHandle<()>,
    replies: Receiver<Rpc>,
    last_words: Arc<Mutex<String>>,
    sequence: i64,
    /// A request was abandoned, so later replies would be taken for the wrong ones.
    pub is_broken: bool,
}

impl Session {
    pub fn start(binary: &Path, purpose: Purpose, progress: &Progress) -> Result<Self> {
        let mut command = Command::new(binary);
        if purpose == Purpose::Model {
            command.arg("--no-ftrace-raw");
        }
        command.args(["--stdiod", "--full-sort"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // These switch on symbolisation, which changes results.
        command.env_remove("PERFETTO_BINARY_PATH").env_remove("PERFETTO_PROGUARD_MAP");
        let unusable = |cause: String| {
            Error::new(cause, "Check that it is an executable trace_processor_shell for this machine.")
                .in_file(binary.display())
        };
        let mut child = command.spawn().map_err(|error| unusable(format!("it cannot be started: {error}")))?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(unusable("it has no pipes".to_owned()));
        };
        let (sender, replies) = mpsc::sync_channel(4);
        std::thread::spawn(move || forward_replies(output, &sender));
        let (requests, queued) = mpsc::channel();
        let writer = std::thread::spawn(move || forward_requests(&queued, input));
        let last_words = Arc::new(Mutex::new(String::new()));
        let heard = last_words.clone();
        std::thread::spawn(move || keep_last_line(errors, &heard));
        let mut session = Self {
            version: String::new(),
            guardian: guardian(&child),
            child,
            requests,
            writer,
            replies,
            last_words,
            sequence: 0,
            is_broken: false,
        };
        let reply = session
            .send(Method::GetStatus, Rpc::default())
            .and_then(|()| session.receive(progress, Some(START_UP)))
            .map_err(|error| error.in_file(binary.display()))?;
        let version = text(reply.status.unwrap_or_default().human_readable_version());
        session.version = version.trim_start_matches("Perfetto ").split(' ').next().unwrap_or_default().to_owned();
        Ok(session)
    }

    pub fn load(&mut self, file: &Seekable, progress: &Progress) -> Result<()> {
        if file.len() == 0 {
            return Err(Error::new("the file is empty", "Record the trace again."));
        }
        let check = |error: &[u8]| {
            if error.is_empty() {
                return Ok(());
            }
            let cause = format!("trace_processor cannot read it: {}", text(error));
            Err(Error::new(cause, "Check that it is a trace, and that it was copied as binary."))
        };
        for offset in (0..file.len()).step_by(CHUNK as usize) {
            progress.advance("Loading the trace into trace_processor", offset, file.len())?;
            let mut chunk = vec![0; (file.len() - offset).min(CHUNK) as usize];
            file.read_at(&mut chunk, offset)
                .map_err(|error| Error::new(format!("cannot be read: {error}"), "Copy it again."))?;
            self.send(Method::AppendTraceData, Rpc { append_trace_data: Some(chunk), ..Rpc::default() })?;
            check(self.receive(progress, None)?.append_result.unwrap_or_default().error())?;
        }
        self.send(Method::FinalizeTraceData, Rpc::default())?;
        check(self.receive(progress, None)?.finalize_data_result.unwrap_or_default().error())
    }

    /// Keeps the first `most` rows, and counts the rest.
    pub fn rows(&mut self, sql: &str, most: usize, progress: &Progress) -> Result<QueryResult> {
        let mut result = QueryResult::default();
        result.columns = self.query(sql, progress, |row| {
            result.row_count += 1;
            if result.rows.len() < most {
                result.rows.push(row.to_vec());
            }
        })?;
        Ok(result)
    }

    /// Calls `each` with every row, and returns the columns' names.
    pub fn query(&mut self, sql: &str, progress: &Progress, mut each: impl FnMut(&[Cell])) -> Result<Vec<String>> {
        let query_args = Some(QueryArgs { sql_query: Some(sql.to_owned()) });
        self.send(Method::QueryStreaming, Rpc { query_args, ..Rpc::default() })?;
        let mut columns = Vec::new();
        let mut failure = None;
        let mut is_last = false;
        while !is_last {
            let reply = self.receive(progress, None)?.query_result.unwrap_or_default();
            columns.extend(reply.column_names.iter().map(|name| text(name)));
            if !reply.error().is_empty() {
                failure = Some(text(reply.error()));
            }
            for batch in &reply.batch {
                for row in cells(batch).chunks_exact(columns.len().max(1)) {
                    each(row);
                }
                is_last |= batch.is_last_batch();
            }
        }
        let Some(traceback) = failure else { return Ok(columns) };
        let what_is_wrong = traceback.trim().lines().last().unwrap_or_default();
        Err(Error::new(format!("the SQL failed: {what_is_wrong}"), "Correct the query."))
    }

    fn send(&mut self, method: Method, arguments: Rpc) -> Result<()> {
        let request = Rpc { seq: Some(self.sequence), request: Some(method as i32), ..arguments };
        self.sequence += 1;
        self.requests.send(RpcStream { msg: vec![request] }.encode_to_vec()).map_err(|_| self.died())
    }

    fn receive(&mut self, progress: &Progress, patience: Option<Duration>) -> Result<Rpc> {
        let started = Instant::now();
        let reply = loop {
            if let Err(cancelled) = progress.check() {
                self.is_broken = true;
                return Err(cancelled);
            }
            match self.replies.recv_timeout(Duration::from_millis(50)) {
                Ok(reply) => break reply,
                Err(RecvTimeoutError::Timeout) if self.writer.is_finished() => return Err(self.died()),
                Err(RecvTimeoutError::Timeout) if patience.is_none_or(|patience| started.elapsed() < patience) => {}
                Err(_) => return Err(self.died()),
            }
        };
        if reply.invalid_request.is_some() || reply.fatal_error.is_some() {
            self.is_broken = true;
            let cause = format!("trace_processor refused a request {}", text(reply.fatal_error()));
            return Err(Error::new(cause, "Use the pinned build, or the built-in engine."));
        }
        Ok(reply)
    }

    fn died(&mut self) -> Error {
        // Its pipes close a moment before its status and its last words can be had.
        std::thread::sleep(Duration::from_millis(100));
        self.dismiss_guardian();
        let status = self
            .child
            .try_wait()
            .ok()
            .flatten()
            .map_or("it does not answer in its protocol".to_owned(), |status| status.to_string());
        let words = self.last_words.lock().map(|words| words.clone()).unwrap_or_default();
        self.is_broken = true;
        Error::new(
            format!("trace_processor stopped ({status}) {words}").trim_end(),
            "Try again with the built-in engine, `--engine builtin`, or with another binary.",
        )
    }

    /// Before the child is reaped, so that the guardian never holds a pid that could be reused.
    fn dismiss_guardian(&mut self) {
        if let Some(mut guardian) = self.guardian.take() {
            let _ = guardian.kill().and_then(|()| guardian.wait());
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.dismiss_guardian();
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The engine notices that we have gone only between queries. This shell waits for our end of its pipe to close, which
/// happens however we die, and then kills the engine.
#[cfg(unix)]
fn guardian(child: &Child) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "read _; kill -9 \"$1\"", "guardian", &child.id().to_string()]).process_group(0);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

#[cfg(not(unix))]
fn guardian(_: &Child) -> Option<Child> {
    None
}

fn forward_requests(requests: &Receiver<Vec<u8>>, mut input: impl Write) {
    for request in requests {
        if input.write_all(&request).is_err() {
            return;
        }
    }
}

fn forward_replies(output: impl Read, sender: &SyncSender<Rpc>) {
    let mut output = BufReader::new(output);
    while let Some(reply) = read_reply(&mut output) {
        if sender.send(reply).is_err() {
            return;
        }
    }
}

fn keep_last_line(errors: impl Read, last: &Mutex<String>) {
    for line in BufReader::new(errors).split(b'\n').map_while(|line| line.ok()) {
        if !line.trim_ascii().is_empty()
            && let Ok(mut last) = last.lock()
        {
            *last = text(&line[..line.len().min(300)]);
        }
    }
}

/// `None` at the end of the output, or where it is not the protocol.
fn read_reply(output: &mut impl BufRead) -> Option<Rpc> {
    let mut bytes = output.by_ref().bytes().map_while(|byte| byte.ok());
    bytes.next().filter(|&tag| tag == MESSAGE_TAG)?;
    let mut header = Vec::new();
    while header.last().is_none_or(|&byte| byte >= 0x80) && header.len() < 10 {
        header.push(bytes.next()?);
    }
    let length = prost::decode_length_delimiter(&header[..]).ok().filter(|&length| length <= LARGEST_REPLY)?;
    let mut reply = Vec::new();
    output.take(length as u64).read_to_end(&mut reply).ok().filter(|&count| count == length)?;
    Rpc::decode(&reply[..]).ok()
}

fn cells(batch: &CellsBatch) -> Vec<Cell> {
    let mut integers = batch.varint_cells.iter().copied();
    let mut reals = batch.float64_cells.iter().copied();
    let mut blobs = batch.blob_cells.iter();
    let mut strings = batch.string_cells().split(|&byte| byte == 0);
    let cell = |&kind: &i32| match kind {
        cell_type::VARINT => integers.next().map(Cell::Integer),
        cell_type::FLOAT64 => reals.next().map(Cell::Real),
        cell_type::STRING => strings.next().map(text).map(Cell::Text),
        cell_type::BLOB => blobs.next().map(hex::encode).map(Cell::Text),
        _ => None,
    };
    batch.cells.iter().map(cell).map(|cell| cell.unwrap_or(Cell::Null)).collect()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::super::messages::QueryReply;
    use super::*;

    fn reply_of(row: &[Cell]) -> Vec<u8> {
        let mut batch = CellsBatch::default();
        for cell in row {
            batch.cells.push(match cell {
                Cell::Null => 1,
                Cell::Integer(_) => cell_type::VARINT,
                Cell::Real(_) => cell_type::FLOAT64,
                Cell::Text(_) => cell_type::STRING,
            });
            match cell {
                Cell::Null => {}
                Cell::Integer(number) => batch.varint_cells.push(*number),
                Cell::Real(number) => batch.float64_cells.push(*number),
                Cell::Text(text) => batch.string_cells.get_or_insert_default().extend(text.bytes().chain([0])),
            }
        }
        let query_result = Some(QueryReply { batch: vec![batch], ..QueryReply::default() });
        RpcStream { msg: vec![Rpc { query_result, ..Rpc::default() }] }.encode_to_vec()
    }

    fn row() -> impl Strategy<Value = Vec<Cell>> {
        let text = "\\PC{0,9}".prop_map(Cell::Text);
        vec(
            prop_oneof![Just(Cell::Null), any::<i64>().prop_map(Cell::Integer), (-1e9..1e9).prop_map(Cell::Real), text],
            0..40,
        )
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn a_reply_gives_its_cells_back_and_a_cut_one_gives_nothing(row in row(), cut: Index) {
            let bytes = reply_of(&row);
            let reply = read_reply(&mut &bytes[..]).unwrap();
            prop_assert_eq!(cells(&reply.query_result.unwrap().batch[0]), row);
            prop_assert!(read_reply(&mut &bytes[..cut.index(bytes.len())]).is_none());
        }

        #[test]
        fn a_damaged_reply_keeps_its_rows_whole(row in row(), edits in vec(any::<(Index, u8)>(), 1..5)) {
            let mut bytes = reply_of(&row);
            for (at, byte) in edits {
                *at.get_mut(&mut bytes) = byte;
            }
            for batch in read_reply(&mut &bytes[..]).and_then(|reply| reply.query_result).unwrap_or_default().batch {
                prop_assert_eq!(cells(&batch).len(), batch.cells.len());
            }
        }
    }
}
