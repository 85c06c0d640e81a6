//! Which thread and process an id means at this moment. The kernel reuses ids, so nothing is keyed by them for good.

use rustc_hash::FxHashMap;

use super::fields::{process_tree, track_descriptor};
use crate::trace::model::{NameIx, Process, ProcessIx, Thread, ThreadIx, Trace};
use crate::trace::wire::{field, numbered, repeated};

#[derive(Default)]
pub struct Registry {
    /// The threads that have not ended, oldest first.
    by_tid: FxHashMap<u32, Vec<ThreadIx>>,
    by_pid: FxHashMap<u32, ProcessIx>,
    /// For each thread, its name and whether that came from the process tree, which outranks the kernel's short one.
    names: Vec<Option<(NameIx, bool)>>,
    parents: FxHashMap<ProcessIx, ProcessIx>,
    /// Clones that wait to learn their process from one another.
    siblings: FxHashMap<ThreadIx, Vec<ThreadIx>>,
}

impl Registry {
    pub fn find(&self, trace: &Trace, tid: u32, pid: Option<u32>) -> Option<ThreadIx> {
        let fits = |thread: &&ThreadIx| {
            trace.thread(**thread).process.is_none_or(|process| {
                let own = trace.process(process).pid;
                pid.is_none_or(|pid| pid == own) && self.by_pid.get(&own) == Some(&process)
            })
        };
        self.by_tid.get(&tid)?.iter().rev().find(fits).copied()
    }

    pub fn thread(&mut self, trace: &mut Trace, tid: u32) -> ThreadIx {
        self.find(trace, tid, None).unwrap_or_else(|| self.start_thread(trace, tid))
    }

    pub fn named_thread(&mut self, trace: &mut Trace, tid: u32, name: NameIx) -> ThreadIx {
        let thread = self.thread(trace, tid);
        self.rename(thread, name, false);
        thread
    }

    /// A pid of 0 says nothing of the process.
    pub fn thread_in(&mut self, trace: &mut Trace, tid: u32, pid: u32) -> ThreadIx {
        let thread =
            self.find(trace, tid, Some(pid).filter(|&pid| pid != 0)).unwrap_or_else(|| self.start_thread(trace, tid));
        if pid != 0 && trace.thread(thread).process.is_none() {
            let process = self.process(trace, pid);
            self.join(trace, thread, process);
        }
        thread
    }

    pub fn process(&mut self, trace: &mut Trace, pid: u32) -> ProcessIx {
        self.by_pid.get(&pid).copied().unwrap_or_else(|| {
            let process = ProcessIx::at(trace.processes.len());
            trace.processes.push(Process { pid, name: None });
            self.by_pid.insert(pid, process);
            self.thread_in(trace, pid, pid);
            process
        })
    }

    fn start_thread(&mut self, trace: &mut Trace, tid: u32) -> ThreadIx {
        let thread = ThreadIx::at(trace.threads.len());
        trace.threads.push(Thread { tid, ..Thread::default() });
        self.names.push(None);
        let known = self.by_tid.entry(tid).or_default();
        // Only the latest few can still be meant, and a long trace reuses an id many times.
        known.drain(..known.len().saturating_sub(8));
        known.push(thread);
        thread
    }

    fn start_process(&mut self, trace: &mut Trace, pid: u32) -> (ThreadIx, ProcessIx) {
        self.by_pid.remove(&pid);
        (self.start_thread(trace, pid), self.process(trace, pid))
    }

    fn join(&mut self, trace: &mut Trace, thread: ThreadIx, process: ProcessIx) {
        let mut joining = vec![thread];
        while let Some(thread) = joining.pop() {
            trace.threads[thread].process.get_or_insert(process);
            joining.extend(self.siblings.remove(&thread).unwrap_or_default());
        }
    }

    fn rename(&mut self, thread: ThreadIx, name: NameIx, is_from_tree: bool) {
        let known = &mut self.names[thread];
        if is_from_tree || !known.is_some_and(|(_, from_tree)| from_tree) {
            *known = Some((name, is_from_tree));
        }
    }

    pub fn new_task(
        &mut self,
        trace: &mut Trace,
        parent: ThreadIx,
        tid: u32,
        name: NameIx,
        is_thread: bool,
    ) -> ThreadIx {
        let thread = if is_thread {
            let thread = self.start_thread(trace, tid);
            match trace.thread(parent).process {
                Some(process) => self.join(trace, thread, process),
                None => {
                    self.siblings.entry(parent).or_default().push(thread);
                    self.siblings.entry(thread).or_default().push(parent);
                }
            }
            thread
        } else {
            let (thread, process) = self.start_process(trace, tid);
            trace.processes[process].name = Some(trace.names.get(name).to_string());
            self.parents.extend(trace.thread(parent).process.map(|parent| (process, parent)));
            thread
        };
        self.rename(thread, name, false);
        thread
    }

    /// Renaming the main thread renames its process.
    pub fn task_rename(&mut self, trace: &mut Trace, tid: u32, name: NameIx) {
        let thread = self.named_thread(trace, tid, name);
        if let Some(process) = trace.thread(thread).process.filter(|&process| trace.process(process).pid == tid) {
            trace.processes[process].name = Some(trace.names.get(name).to_string());
        }
    }

    pub fn end(&mut self, trace: &Trace, tid: u32) {
        let Some(thread) = self.find(trace, tid, None) else { return };
        self.by_tid.entry(tid).or_default().retain(|&known| known != thread);
        if trace.thread(thread).process.is_some_and(|process| trace.process(process).pid == tid) {
            self.by_pid.remove(&tid);
        }
    }

    pub fn process_tree(&mut self, trace: &mut Trace, tree: &[u8]) {
        for entry in repeated(tree, process_tree::PROCESSES) {
            let pid = field(entry.bytes(), process_tree::PROCESS_PID).number() as u32;
            let parent_pid = field(entry.bytes(), process_tree::PROCESS_PPID).number() as u32;
            let words: Vec<_> =
                repeated(entry.bytes(), process_tree::PROCESS_CMDLINE).map(|word| word.text()).collect();
            let Some(first) = words.first() else { continue };
            let parent = self.process(trace, parent_pid);
            let mut process = self.process(trace, pid);
            if self.parents.get(&process).is_some_and(|&known| known != parent) {
                process = self.start_process(trace, pid).1;
            }
            self.parents.insert(process, parent);
            trace.processes[process].name =
                first.split(' ').next().filter(|_| words.len() == 1).or(Some(first)).map(str::to_owned);
        }
        for entry in repeated(tree, process_tree::THREADS) {
            let tid = field(entry.bytes(), process_tree::THREAD_TID);
            let pid = field(entry.bytes(), process_tree::THREAD_TGID);
            let name = field(entry.bytes(), process_tree::THREAD_NAME);
            let thread = self.thread_in(trace, tid.number() as u32, pid.number() as u32);
            if !name.bytes().is_empty() {
                self.rename(thread, trace.names.intern(&name.text()), true);
            }
        }
    }

    /// A track's descriptor names its thread, and its process if nothing else has.
    pub fn describe(&mut self, trace: &mut Trace, descriptor: &[u8]) {
        let thread = numbered::<6>(field(descriptor, track_descriptor::THREAD).bytes());
        let name = thread[track_descriptor::THREAD_NAME].text();
        if !name.is_empty() {
            let id = |number| thread[number].number() as u32;
            let thread = self.thread_in(trace, id(track_descriptor::THREAD_TID), id(track_descriptor::THREAD_PID));
            self.rename(thread, trace.names.intern(&name), true);
        }
        let process = numbered::<7>(field(descriptor, track_descriptor::PROCESS).bytes());
        let name = process[track_descriptor::PROCESS_NAME].text();
        if !name.is_empty() {
            let process = self.process(trace, process[track_descriptor::PROCESS_PID].number() as u32);
            trace.processes[process].name.get_or_insert(name);
        }
    }

    pub fn finish(self, trace: &mut Trace) {
        for (thread, name) in trace.threads.iter_mut().zip(self.names) {
            thread.name = name.map(|(name, _)| trace.names.get(name).clone());
        }
    }
}
