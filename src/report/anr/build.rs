//! From a dump to its report.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::places::{Placer, UnheldLock};
use super::{
    AnrReport, ChainView, Cut, HolderView, Lead, LockTaken, OtherDeadlock, PlacedFrame, Process, SharedThread,
    ThreadCounts, ThreadView, limits,
};
use crate::anr::chains::{self, Chain, LockHolder, Taken};
use crate::anr::model::{Snapshot, ThreadIx};
use crate::anr::roles::{self, ThreadRole};
use crate::anr::scene::Scene;
use crate::anr::trigger::{self, Trigger};
use crate::anr::verdict::{self, Verdict, binder};
use crate::base::text::listing;
use crate::code::ownership::{self, Owner, Ownership};
use crate::report::SCHEMA;
use crate::source::Sources;

impl AnrReport {
    pub fn new<'a>(mut scene: Scene<'a>, sources: Option<&'a Sources>) -> Self {
        let declared =
            sources.and_then(|it| it.checkout.declared_if_related(scene.snapshot.java_frames(), scene.package()));
        let is_related = declared.is_some();
        if let Some(declared) = declared {
            scene.adopt(declared);
        }
        let mut placer = sources.filter(|it| !it.checkout.is_empty()).map(|sources| Placer::new(sources, is_related));
        if let Some(placer) = &mut placer {
            placer.add(&scene, &scene.snapshot.threads);
            scene.lock_names = placer.lock_names(&scene);
        }
        let has_sources = placer.is_some();
        let mut verdict = verdict::judge(&scene);
        let unheld_lock = placer.as_ref().and_then(|placer| placer.unheld_lock(&scene));
        verdict.evidence.extend(unheld_lock.as_ref().map(UnheldLock::sentence));
        let mut views = Views { scene: &scene, placer, remote: HashMap::new(), all: Vec::new() };
        views.add_own_threads(&verdict);
        let route = verdict.culprit.map(|culprit| binder::follow(&scene, culprit)).unwrap_or_default();
        let binder_route = route.hops.iter().map(|hop| views.of(hop.snapshot, hop.thread)).collect();
        let other_deadlocks = views.other_deadlocks();
        let all = views.all;
        let own = &all[..scene.snapshot.threads.len()];
        let idle = own.iter().filter(|thread| thread.idle).count();
        let mut working: Vec<_> = own
            .iter()
            .filter(|thread| matches!(thread.role, ThreadRole::Root | ThreadRole::Working))
            .cloned()
            .collect();
        working.sort_by_key(|thread| {
            (thread.role, thread.nearest_frame().is_none(), thread.nearest_frame().map(|view| view.owner))
        });
        let entry = scene.entry;
        let snapshot = scene.snapshot;
        let facts = &entry.facts;
        let about_subject = |fact: &Option<String>| fact.clone().filter(|_| scene.is_subject);
        let mut report = Self {
            schema: SCHEMA,
            application: scene.application.map(str::to_owned),
            reason: about_subject(&facts.reason),
            other_ends: verdict.guesses.iter().map(|guess| all[guess.thread.0].clone()).collect(),
            verdict,
            trigger: Trigger::of(facts, scene.main_thread()).filter(|_| scene.is_subject),
            start_up: scene.main_thread().is_some_and(trigger::is_start_up),
            source: entry.source,
            depth: (!own.is_empty()).then_some(snapshot.depth),
            pid: snapshot.pid.or(facts.pid),
            version: about_subject(&facts.version),
            commit: scene.commit().map(str::to_owned),
            revision: sources.and_then(|sources| sources.revision.clone()),
            build: facts.build.clone(),
            device: facts.device.clone(),
            time: snapshot.time.clone().or_else(|| facts.time.clone()),
            error_id: facts.error_id.clone(),
            entry: scene.entry_index + 1,
            entries: scene.dump.entries.len(),
            processes: scene
                .processes()
                .iter()
                .map(|it| Process { pid: it.pid, name: it.name.clone(), threads: it.threads.len() })
                .collect(),
            threads: ThreadCounts { total: own.len(), working: own.len() - idle, idle },
            crowds: scene.crowds().to_vec(),
            main: scene.main.map(|main| all[main.0].clone()),
            lock_notes: chains::has_lock_notes(snapshot),
            chains: scene.chains.iter().map(|chain| chain_view(&scene, chain, &all)).collect(),
            unheld_lock,
            binder_route,
            binder_route_is_guess: route.is_guess,
            other_deadlocks,
            working,
            app_frames: own.iter().flat_map(|thread| &thread.stack).any(|view| view.owner == Owner::App),
            leads: leads(own),
            places: Vec::new(),
            unplaced: Vec::new(),
            load: entry.load.rows.clone(),
            load_total: entry.load.total,
            load_window: entry.load.window,
            pressure: entry.load.pressure.clone(),
            earlier: entry.earlier.clone(),
            cut: cut(&scene),
            retrace: snapshot.retrace.clone(),
            minified: limits::minified_frames(snapshot).count(),
            unread_lines: snapshot.unread,
            limits: Vec::new(),
            all,
        };
        report.load.sort_by(|a, b| b.share.total_cmp(&a.share));
        if has_sources {
            report.list_places(is_related);
        }
        report.limits = limits::of(&report, &scene, sources, is_related);
        report
    }

    /// Each frame of the app once, the culprit's and main's first.
    fn list_places(&mut self, is_related: bool) {
        let mut threads: Vec<_> = self.all.iter().filter(|thread| !thread.idle).collect();
        threads.sort_by_key(|thread| (Some(ThreadIx(thread.index)) != self.verdict.culprit, thread.role));
        let mut seen = HashSet::new();
        for thread in threads {
            for view in &thread.stack {
                let is_expected = is_related && view.owner == Owner::App && view.frame.names_a_file();
                if !(is_expected || view.place.is_some()) || !seen.insert(view.frame.to_string()) {
                    continue;
                }
                match view.place.as_deref().cloned() {
                    Some(place) => {
                        self.places.push(PlacedFrame { frame: view.frame.clone(), thread: thread.name.clone(), place });
                    }
                    None => self.unplaced.push(view.frame.to_string()),
                }
            }
        }
    }
}

struct Views<'a> {
    scene: &'a Scene<'a>,
    placer: Option<Placer<'a>>,
    remote: HashMap<(*const Snapshot, ThreadIx), SharedThread>,
    all: Vec<SharedThread>,
}

impl<'a> Views<'a> {
    fn add_own_threads(&mut self, verdict: &Verdict) {
        let scene = self.scene;
        for ((ix, thread), mut part) in scene.snapshot.indexed().zip(roles::parts(scene)) {
            // A thread that main may be waiting for is not at rest because it sleeps.
            let is_guessed = verdict.guesses.iter().any(|guess| guess.thread == ix);
            if is_guessed && part.rest.is_some_and(|rest| !rest.is_between_tasks()) {
                part = roles::Part { role: ThreadRole::Working, rest: None };
            }
            let mut view = ThreadView::new(thread, &scene.ownership, ix.0, part.role, part.rest);
            if view.wants.is_some() {
                view.wants = scene.monitor_name(thread);
            }
            self.add(view);
        }
    }

    fn of(&mut self, snapshot: &'a Snapshot, ix: ThreadIx) -> SharedThread {
        if std::ptr::eq(snapshot, self.scene.snapshot) {
            return self.all[ix.0].clone();
        }
        // A thread can be on the route of a call and in a deadlock too.
        let key = (std::ptr::from_ref(snapshot), ix);
        if let Some(known) = self.remote.get(&key) {
            return known.clone();
        }
        if let Some(placer) = &mut self.placer {
            placer.add(self.scene, [snapshot.thread(ix)]);
        }
        let theirs = Ownership::new(snapshot.name.as_deref(), None);
        let view = ThreadView::new(snapshot.thread(ix), &theirs, self.all.len(), ThreadRole::Remote, None);
        let view = self.add(ThreadView { process: Some(snapshot.label()), ..view });
        self.remote.insert(key, view.clone());
        view
    }

    fn add(&mut self, mut thread: ThreadView) -> SharedThread {
        if let Some(placer) = &self.placer {
            for view in &mut thread.stack {
                view.place = placer.place(&view.frame, view.owner);
            }
        }
        self.all.push(Arc::new(thread));
        self.all[self.all.len() - 1].clone()
    }

    fn other_deadlocks(&mut self) -> Vec<OtherDeadlock> {
        let mut found = Vec::new();
        for deadlock in roles::other_deadlocks(self.scene) {
            let processes: BTreeSet<_> = deadlock.iter().map(|(snapshot, _)| snapshot.label()).collect();
            let threads = deadlock.iter().map(|&(snapshot, thread)| self.of(snapshot, thread)).collect();
            found.push(OtherDeadlock { process: listing(processes, 4), threads });
        }
        found
    }
}

fn chain_view(scene: &Scene, chain: &Chain, all: &[SharedThread]) -> ChainView {
    let view = |ix: &ThreadIx| all[ix.0].clone();
    let holder = |holder: &LockHolder| match *holder {
        LockHolder::Present(ix) => HolderView::Present(view(&ix)),
        LockHolder::Missing(tid) => HolderView::Missing { name: (), tid },
    };
    let name = all[chain.waiters[0].0].wants.as_ref();
    let printed = scene.thread(chain.waiters[0]).wanted().and_then(|note| note.monitor.as_ref()?.class.clone());
    let taken = |(waiter, holder)| {
        let LockHolder::Present(holder) = holder else { return None };
        let thread = scene.thread(holder);
        let Taken { at, is_guess } = chains::taken_at(thread, scene.thread(waiter))?;
        Some(LockTaken {
            thread_name: thread.name.clone(),
            frame: thread.frames[at].clone(),
            is_guess,
            thread: holder.0,
            at,
        })
    };
    ChainView {
        taken_at: chain.links().filter_map(taken).collect(),
        monitor: printed.or_else(|| name.map(|name| name.class.clone())),
        named: name.map(|name| name.class.clone()),
        named_is_guess: name.is_some_and(|name| name.is_guess),
        lock: name.and_then(|name| Some(name.in_source.as_ref()?.name.clone())),
        blocks_main: chain.blocks_main,
        inferred: chain.inferred,
        cycle: chain.is_cycle(),
        continues_in: chain.continues_in,
        waiters: chain.waiters.iter().map(view).collect(),
        holders: chain.holders.iter().map(holder).collect(),
        root: chain.root.as_ref().map(view),
        deadlock: chain.deadlock.iter().map(view).collect(),
    }
}

fn leads(threads: &[SharedThread]) -> Vec<Lead> {
    let mut leads: BTreeMap<&str, Lead> = BTreeMap::new();
    for thread in threads.iter().filter(|thread| !thread.idle) {
        if let Some(view) = thread.nearest_frame().filter(|view| view.owner == Owner::Library) {
            let library = ownership::library_of(&view.frame);
            let lead = || Lead { library: library.to_owned(), frame: view.frame.to_string(), threads: Vec::new() };
            leads.entry(library).or_insert_with(lead).threads.push(thread.name.clone());
        }
    }
    let mut leads: Vec<_> = leads.into_values().collect();
    leads.sort_by_key(|lead| std::cmp::Reverse(lead.threads.len()));
    leads
}

/// A paste is cut without a mark, so ART's own count is checked either way.
fn cut(scene: &Scene) -> Option<Cut> {
    let missing = scene.snapshot.missing_threads();
    // A thread can end while the dump is written, so one short is no sign of a cut.
    let ends_early = !scene.snapshot.is_closed && missing.is_some_and(|missing| missing > 1);
    (scene.entry.truncated || ends_early).then_some(Cut { missing })
}
