//! Sentry's issues, and its JSON event in the SDK's shape and in the API's.

use serde_json::Value;

use super::{Console, Issue, Sample};
use crate::anr::commit;
use crate::anr::line::frame::{java, native};
use crate::anr::line::{header, structure};
use crate::anr::model::{Dump, Entry, Facts, LockNote, Mistake, Monitor, Snapshot, Source, Thread, Verb};
use crate::base::json::{field, list, number, text};
use crate::code::frame::Frame;
use crate::code::os;

/// A text may hold several events: in a list, or one to a line as in an envelope.
pub fn parse(text: &str) -> Dump {
    let mut dump = Dump::default();
    let has = |key: &str| memchr::memmem::find(text.as_bytes(), key.as_bytes()).is_some();
    if memchr::memchr(b'{', text.as_bytes()).is_none() || !has("\"stacktrace\"") || !has("\"frames\"") {
        return dump;
    }
    // Words or a code fence may stand before it.
    let opens_json = |line: &&str| line.trim_start_matches([' ', '\t', '`']).starts_with(['{', '[']);
    let words: usize = text.split_inclusive('\n').take_while(|line| !opens_json(line)).map(str::len).sum();
    let json = text[words..].trim_start_matches([' ', '\t', '`']);
    for value in serde_json::Deserializer::from_str(json).into_iter::<Value>() {
        match value {
            Ok(Value::Array(events)) => {
                for event in &events {
                    add_event(event, &mut dump);
                }
            }
            Ok(event) => add_event(&event, &mut dump),
            Err(error) => {
                dump.mistake.get_or_insert(Mistake::BrokenJson(error.to_string()));
                break;
            }
        }
    }
    dump
}

fn add_event(json: &Value, dump: &mut Dump) {
    let read = event(json);
    if !read.as_ref().is_ok_and(|entry| entry.snapshots.is_empty()) {
        dump.add(read);
    }
}

/// `None` for an issue that is known to be no ANR.
pub fn issue(json: &Value) -> Option<Issue> {
    if text(&json["metadata"], &["type"]).is_some_and(|class| !structure::speaks_of_an_anr(&class)) {
        return None;
    }
    // These count only the events that the search matched.
    let counts = if json["filtered"].is_object() { &json["filtered"] } else { json };
    Some(Issue {
        title: text(json, &["title"]),
        link: text(json, &["permalink"]),
        events: number(counts, &["count"]),
        users: number(counts, &["userCount"]),
        ..Issue::new(Console::Sentry, text(json, &["id"])?)
    })
}

pub fn is_an_event(json: &Value) -> bool {
    let mut stacks = values(json, "threads").iter().chain(values(json, "exception"));
    json["groupID"].is_string() || stacks.any(|stack| stack["stacktrace"]["frames"].is_array())
}

pub fn id(event: &Value) -> Option<String> {
    text(event, &["eventID", "event_id"])
}

/// `com.app@1.2.0+34`, as a search takes it.
pub fn release(event: &Value) -> Option<String> {
    text(event, &["release"]).or_else(|| text(&event["release"], &["version"])).or_else(|| tag(event, "release"))
}

/// The API's list of events has some facts only as tags.
fn tag(event: &Value, key: &str) -> Option<String> {
    text(list(&event["tags"]).iter().find(|tag| tag["key"] == key)?, &["value"])
}

pub fn event(event: &Value) -> Result<Entry, Mistake> {
    let exceptions = values(event, "exception");
    let anr = exceptions.iter().find(|exception| is_anr(exception));
    if let (None, Some(thrown)) = (anr, exceptions.last()) {
        return Err(Mistake::Crash(text(thrown, &["type"]).unwrap_or_default()));
    }
    let images = images(event);
    let mut threads: Vec<_> = values(event, "threads").iter().map(|thread| read_thread(thread, images)).collect();
    // Sentry moves the frozen thread's stack under the exception.
    if let Some(anr) = anr {
        let id = number::<u32>(anr, &["thread_id", "threadId"]);
        let known = threads.iter().position(|thread| thread.name == "main");
        let known = known.or_else(|| threads.iter().position(|thread| id.is_some() && thread.tid == id));
        let at = known.unwrap_or_else(|| {
            threads.insert(0, Thread { name: "main".to_owned(), tid: id, ..Thread::default() });
            0
        });
        if threads[at].frames.is_empty() {
            read_stack(anr, images, &mut threads[at]);
        }
    }
    let has_stacks = threads.iter().any(|thread| !thread.frames.is_empty());
    let snapshots = if has_stacks { vec![Snapshot { threads, ..Snapshot::default() }] } else { Vec::new() };
    Ok(Entry { source: Some(Source::Sentry), facts: facts(event, anr), snapshots, ..Entry::default() })
}

fn is_anr(exception: &Value) -> bool {
    let words = [text(exception, &["type"]), text(&exception["mechanism"], &["type"])];
    words.iter().flatten().any(|words| structure::speaks_of_an_anr(words))
}

fn facts(event: &Value, anr: Option<&Value>) -> Facts {
    let contexts = &event["contexts"];
    let release = release(event).unwrap_or_default();
    let (package, version) = release.split_once('@').unwrap_or(("", &release));
    let version = match version.split_once('+') {
        Some((name, code)) => format!("{name} ({code})"),
        None => version.to_owned(),
    };
    let message = anr.and_then(|anr| text(anr, &["value"])).unwrap_or_default();
    let filled = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let tagged_os = || Some(tag(event, "os")?.strip_prefix("Android ")?.to_owned());
    Facts {
        application: text(&contexts["app"], &["app_identifier"]).or_else(|| filled(package)),
        reason: structure::loose_reason(&message).map(str::to_owned),
        version: filled(&version),
        commit: text(&event["release"]["lastCommit"], &["id"]).filter(|id| commit::id(id).is_some()),
        build: text(&contexts["os"], &["build"]),
        device: text(&contexts["device"], &["model"]).or_else(|| tag(event, "device")),
        vendor: text(&contexts["device"], &["brand", "manufacturer"]),
        os: text(&contexts["os"], &["version"]).or_else(tagged_os).map(|release| os::of_release(&release)),
        sample: Some(Sample { console: Console::Sentry, id: id(event), issue: text(event, &["groupID"]), link: None }),
        time: text(event, &["datetime", "dateCreated", "timestamp"]),
        foreground: contexts["app"]["in_foreground"].as_bool(),
        ..Facts::default()
    }
}

fn read_thread(json: &Value, images: &[Value]) -> Thread {
    let tid = number(json, &["id"]);
    let name = match text(json, &["name"]) {
        _ if json["main"] == true => "main".to_owned(),
        Some(name) => name,
        None => format!("thread {}", tid.unwrap_or(0)),
    };
    let state = header::state(&text(json, &["state"]).unwrap_or_default());
    let mut thread = Thread { name, tid, state, ..Thread::default() };
    read_stack(json, images, &mut thread);
    // A frame carries one lock at most, and these are all of them.
    let locks = field(json, &["held_locks", "heldLocks"]).as_object();
    for note in locks.into_iter().flat_map(|locks| locks.values()).filter_map(lock_note) {
        if !thread.notes.iter().any(|known| known.verb == note.verb && known.monitor == note.monitor) {
            thread.notes.push(note);
        }
    }
    thread
}

/// Frames run oldest first.
fn read_stack(owner: &Value, images: &[Value], thread: &mut Thread) {
    for json in list(&owner["stacktrace"]["frames"]).iter().rev() {
        if let Some(note) = lock_note(&json["lock"]) {
            thread.notes.retain(|known| known.frame.is_some() || known.monitor != note.monitor);
            thread.notes.push(LockNote { frame: Some(thread.frames.len()), ..note });
        }
        thread.frames.push(frame(json, images));
    }
}

fn frame(json: &Value, images: &[Value]) -> Frame {
    let function = text(json, &["function"]).unwrap_or_default();
    let library = text(json, &["package"]).unwrap_or_default();
    let address = text(json, &["instruction_addr", "instructionAddr"]).and_then(|it| native::address(&it));
    let class = text(json, &["module"]);
    if class.is_none() && (address.is_some() || !library.is_empty() || json["platform"] == "native") {
        let path = library.split(" (").next().unwrap_or_default();
        let mut frame = native::in_library(path, address, &function);
        if let Some(image) = image_of(json, path, images) {
            frame.build_id = text(image, &["code_id"]).map(Box::from);
            // An absolute address is of no use without the place that the library was loaded at.
            let base = text(image, &["image_addr"]).and_then(|it| native::address(&it)).unwrap_or(0);
            frame.address = address.map(|address| address.checked_sub(base).unwrap_or(address));
        }
        return Frame::Native(frame);
    }
    let file = text(json, &["filename"]).unwrap_or_default();
    let location = match text(json, &["lineno", "lineNo"]) {
        _ if json["native"] == true => "Native method".to_owned(),
        Some(line) => format!("{file}:{line}"),
        None => file,
    };
    let symbol = class.map_or_else(|| function.clone(), |class| format!("{class}.{function}"));
    Frame::Java(java::located(symbol, &location))
}

/// `addr_mode` is `rel:` and the image's id or its place in the list.
fn image_of<'a>(frame: &Value, path: &str, images: &'a [Value]) -> Option<&'a Value> {
    let mode = text(frame, &["addr_mode", "addrMode"]).unwrap_or_default();
    let Some(id) = mode.strip_prefix("rel:") else { return images.iter().find(|image| image["code_file"] == path) };
    images.iter().find(|image| image["debug_id"] == id).or_else(|| images.get(id.parse::<usize>().ok()?))
}

fn lock_note(json: &Value) -> Option<LockNote> {
    let verb = match number::<u32>(json, &["type"])? {
        1 => Verb::Locked,
        2 => Verb::WaitingOn,
        4 => Verb::SleepingOn,
        8 => Verb::WaitingToLock,
        _ => return None,
    };
    let class = text(json, &["class_name"]).map(|class| match text(json, &["package_name"]) {
        Some(package) => format!("{package}.{class}"),
        None => class,
    });
    let monitor = text(json, &["address"]).map(|id| Monitor { id, class, original: None });
    let owner = number(json, &["thread_id"]).filter(|_| verb == Verb::WaitingToLock);
    Some(LockNote { verb, monitor, owner, frame: None })
}

/// The SDK's `NAME.values`, or those of the API's entry of that type.
fn values<'a>(event: &'a Value, name: &str) -> &'a [Value] {
    let part = api_entry(event, name).unwrap_or(&event[name]);
    if part.is_array() { list(part) } else { list(&part["values"]) }
}

fn images(event: &Value) -> &[Value] {
    list(&api_entry(event, "debugmeta").unwrap_or(&event["debug_meta"])["images"])
}

fn api_entry<'a>(event: &'a Value, kind: &str) -> Option<&'a Value> {
    list(&event["entries"]).iter().find(|entry| entry["type"] == kind).map(|entry| &entry["data"])
}
