//! Opening heap dumps, and the meminfo beside them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Caller, Loader};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::progress::Progress;
use crate::base::text::counted;
use crate::code::mapping::Mapping;
use crate::heap::explore::bitmaps;
use crate::heap::explore::list::{ObjectList, Selection};
use crate::heap::explore::view::ObjectView;
use crate::heap::graph::ObjectIx;
use crate::heap::holdings::Holdings;
use crate::heap::hprof::{Hprof, Space};
use crate::heap::series::{DumpCount, Measure, Series, SeriesBuilder};
use crate::heap::{inspected, meminfo};
use crate::input::{self, Kind, leak_trace};
use crate::investigation::Leaks;
use crate::report::bitmaps::BitmapsReport;
use crate::report::heap::{HeapReport, HeapWarning};
use crate::report::leaks::LeakReport;
use crate::report::native::{NativeContext, Reading};
use crate::report::objects::ObjectsReport;
use crate::source::Build;
use crate::trace::builtin;

#[derive(Clone, Copy)]
pub struct HeapOptions {
    /// Count only this one of Android's heaps.
    pub space: Option<Space>,
    /// `heap` sorts by count unless it is told otherwise, and the ticket by bytes.
    pub diff_by: Measure,
}

#[derive(Clone, Copy)]
pub struct LeakOptions<'a> {
    /// List every path to this class's instances instead of the suspects.
    pub class: Option<&'a str>,
    pub top: usize,
    /// That of the report that came with the dumps.
    pub build: Build<'a>,
    /// Prepare what browsing the last dump needs. Only the workbench does.
    pub is_browsed: bool,
    /// Say what is doubtful about the series on stderr, as well as in the report.
    pub announces_doubts: bool,
}

impl LeakOptions<'_> {
    pub const DEFAULT_TOP: usize = 20;
}

impl Loader<'_> {
    pub fn heap(&self, options: HeapOptions) -> Result<HeapReport> {
        let native_context = self.unless_set_aside(self.native_context())?.flatten();
        let (mapping, no_mapping) = self.mappings()?.only()?;
        let (series, _) = self.count_dumps(options, mapping.as_deref())?;
        self.mappings()?.check_whole()?;
        let mut report = HeapReport::new(series, options.space, options.diff_by);
        report.native_context = native_context;
        report.warnings.extend(no_mapping.map(HeapWarning::NoMapping));
        Ok(report)
    }

    pub fn leaks(&self, options: LeakOptions) -> Result<Leaks> {
        let sources = self.sources(options.build)?;
        let (mapping, no_mapping) = self.mappings()?.only()?;
        let mut dumps = self.request.paths_of(&[Kind::Heap]);
        // An investigation has counted them already, and goes on without any that is damaged.
        if self.caller == Caller::Investigation && dumps.len() > 1 {
            (_, dumps) = self.count_dumps(HeapOptions { space: None, diff_by: Measure::Count }, mapping.as_deref())?;
        }
        let holdings = self.holdings(&dumps, mapping.as_deref())?;
        if options.is_browsed {
            holdings.measure_classes()?;
        }
        let doubts = holdings.doubts().into_iter().map(|doubt| HeapWarning::Doubt(doubt).sentence());
        let warnings: Vec<_> = no_mapping.into_iter().chain(doubts).collect();
        if options.announces_doubts {
            for warning in &warnings {
                self.progress.announce(&warning.plain());
            }
        }
        let mut report = LeakReport::new(&holdings, options.class, options.top, &sources)?;
        self.add_blame(report.places_mut());
        report.warnings.extend(warnings);
        Ok(Leaks { holdings, report })
    }

    /// The request's one dump, for browsing.
    fn only_dump(&self) -> Result<Arc<Holdings>> {
        let (mapping, no_mapping) = self.mappings()?.only()?;
        if let Some(why) = no_mapping {
            self.progress.announce(&why.plain());
        }
        self.holdings(&self.request.paths_of(&[Kind::Heap]), mapping.as_deref())
    }

    pub fn objects(&self, selection: &Selection, most: usize) -> Result<ObjectsReport> {
        let holdings = self.only_dump()?;
        if *selection == Selection::default() {
            holdings.measure_classes()?;
        }
        Ok(ObjectsReport::of_list(&holdings, selection, &ObjectList::of(&holdings, selection, most, self.progress)?))
    }

    pub fn object(&self, id: u64) -> Result<ObjectsReport> {
        let holdings = self.only_dump()?;
        let objects = &holdings.last.graph.objects;
        let missing = || {
            let remedy = "Ids differ from dump to dump; `defrost objects --class NAME` lists this one's.";
            Error::new(format!("it has no object {id:#x}"), remedy).in_file(&objects.dump.name)
        };
        Ok(ObjectsReport::of_object(&holdings, &ObjectView::of(&holdings, objects.with_id(id).ok_or_else(missing)?)?))
    }

    /// With a folder, it saves there each picture that the dump has.
    pub fn bitmaps(&self, folder: Option<&Path>) -> Result<BitmapsReport> {
        let holdings = self.only_dump()?;
        let all = bitmaps::all(&holdings);
        let mut saved = Vec::new();
        if let Some(folder) = folder {
            for bitmap in all.iter().filter(|bitmap| bitmap.has_pixels) {
                saved.extend(save_picture(&holdings, bitmap.object, folder)?.map(|path| path.display().to_string()));
            }
        }
        holdings.last.graph.objects.check()?;
        Ok(BitmapsReport::new(holdings.names.concat(), &all, saved))
    }

    /// The series, and the dumps that are in it.
    fn count_dumps(&self, options: HeapOptions, mapping: Option<&Mapping>) -> Result<(Series, Vec<PathBuf>)> {
        let mut series = SeriesBuilder::default();
        let mut readable = Vec::new();
        for path in self.request.paths_of(&[Kind::Heap]) {
            let count = || {
                DumpCount::of(&open_hprof(&path, self.progress)?, options.space, mapping, self.progress).map(Arc::new)
            };
            let counted = match options.space {
                Some(_) => count(),
                None => self.shelved(&self.cache.retraced.counts, &path, count),
            };
            if let Some(count) = self.unless_set_aside(counted)? {
                series.add(&count);
                readable.push(path);
            }
        }
        if readable.is_empty() {
            return Err(self.nothing_left());
        }
        Ok((series.finish(options.diff_by), readable))
    }

    fn holdings(&self, dumps: &[PathBuf], mapping: Option<&Mapping>) -> Result<Arc<Holdings>> {
        let shelf = &self.cache.retraced.holdings;
        let names: Vec<_> = dumps.iter().map(|path| input::name_of(path)).collect();
        let earlier = dumps.iter().find_map(|path| shelf.get(path)).filter(|it| names.starts_with(&it.names));
        if let Some(same) = earlier.as_ref().filter(|earlier| earlier.names == names) {
            return Ok(same.clone());
        }
        let known = earlier.as_ref().map_or(0, |earlier| earlier.names.len());
        let reading = inspected::Reading { mapping, ignored: &self.request.config.ignored, progress: self.progress };
        let open = |path: &PathBuf| open_hprof(path, reading.progress);
        let holdings = Arc::new(Holdings::of(earlier.as_deref(), &dumps[known..], open, reading)?);
        self.mappings()?.check_whole()?;
        if let Some(last) = dumps.last()
            && self.caller == Caller::Investigation
        {
            shelf.put_alone(last, holdings.clone());
        }
        Ok(holdings)
    }

    fn native_context(&self) -> Result<Option<NativeContext>> {
        let paths = self.request.paths_of(&[Kind::Meminfo]);
        let dumps = self.request.paths_of(&[Kind::Heap]).len();
        if paths.len() > 1 && dumps > 1 && paths.len() != dumps {
            let cause = format!("there are {} for {}", counted(paths.len(), "meminfo file"), counted(dumps, "dump"));
            return Err(Error::new(cause, "Pass one for the series, or one for each dump."));
        }
        let mut readings = Vec::new();
        for path in &paths {
            readings.extend(self.unless_set_aside(self.reading(path))?);
        }
        Ok(NativeContext::new(readings))
    }

    fn reading(&self, path: &Path) -> Result<Reading> {
        let name = input::name_of(path);
        let text = input::read_text(path)?;
        let debug_build = self.request.debug_build().filter(|name| text.contains(&format!("[{name}]")));
        let info =
            meminfo::of_process(&text, debug_build.or(self.request.process())).map_err(|error| error.in_file(&name))?;
        Ok(Reading { path: name, info })
    }
}

fn open_hprof(path: &Path, progress: &Progress) -> Result<Hprof> {
    /// A leak trace in a log can come late.
    const SEARCHED: usize = 16 << 20;
    let (name, file) = (input::name_of(path), Loader::open_binary(path, progress)?);
    let head = |most| file.head(most).map_err(|error| Error::reading(&name, &error));
    let lookalike = match Kind::of(&head(4096)?) {
        Kind::Text => leak_trace::recognise(&input::decode(&head(SEARCHED)?)),
        Kind::Trace => builtin::heap_graph_in(&file, progress),
        _ => None,
    };
    match lookalike {
        Some(error) => Err(error.in_file(name)),
        None => Hprof::read(name, file),
    }
}

/// Returns the file, unless the dump has no picture of the object.
pub fn save_picture(holdings: &Holdings, object: ObjectIx, folder: &Path) -> Result<Option<PathBuf>> {
    let record = holdings.last.graph.objects.record(object);
    let Some((picture, record)) = bitmaps::picture(&holdings.last, object).zip(record) else { return Ok(None) };
    let (width, height) = picture.size();
    let path = folder.join(format!("bitmap-{:#x}-{width}x{height}.png", record.id));
    files::create_folder(folder)?;
    files::write_whole(&path, &picture.png()?)?;
    Ok(Some(path))
}
