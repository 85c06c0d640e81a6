//! The sources of one build. Frames and fields are placed in them, checked, and followed to the working tree.

use std::collections::HashMap;
use std::sync::Arc;

use super::files::SourceFile;
use super::lines::{Changes, Followed};
use super::place::Present;
use super::{Checkout, Language, Place, Revision, Workspace};
use crate::base::files::last_part;
use crate::base::text::Prose;
use crate::code::frame::Frame;

#[derive(Debug)]
pub struct Sources {
    pub workspace: Arc<Workspace>,
    pub checkout: Arc<Checkout>,
    /// `None` for the working tree.
    pub revision: Option<Revision>,
    /// Why a better choice of commit could not be had.
    pub doubts: Vec<Prose>,
}

/// A frame in its stack.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub frame: &'a Frame,
    /// From the top of the stack.
    pub above: &'a [Frame],
}

impl Sources {
    /// The caller knows that the frames are the app's. Their files are read and parsed together.
    pub fn place_calls(&self, calls: &[Call]) -> Vec<Option<Place>> {
        let mut places: Vec<_> = calls.iter().map(|call| self.find(call.frame)).collect();
        self.checkout.files.parse_all(places.iter().flatten().map(|place| place.path.as_str()));
        let mut successors = HashMap::new();
        for (call, place) in calls.iter().zip(&mut places) {
            let Some(place) = place else { continue };
            let Some(file) = self.checkout.files.open(&place.path) else { continue };
            check(place, *call, &file);
            place.now = if self.revision.is_none() {
                place.best_line().map(|line| Present {
                    path: place.path.clone(),
                    line,
                    is_guess: place.sure_line().is_none(),
                })
            } else {
                let successor =
                    successors.entry(place.path.clone()).or_insert_with(|| self.successor(&file, call.frame));
                successor.as_ref().and_then(|successor| successor.place_of(*call, place))
            };
            self.sign(place);
        }
        places
    }

    /// For a frame that may be any library's: only a file that declares its package will do.
    pub fn place_in_package(&self, frame: &Frame) -> Option<Place> {
        let java = frame.java()?;
        let path = self.checkout.find_frame(java)?.path;
        if !self.checkout.is_in_its_package(java, &path) && !self.checkout.has_moved_here(java, &path) {
            return None;
        }
        self.place_calls(&[Call { frame, above: &[] }]).pop()?
    }

    pub fn place_field(&self, class: &str, field: &str) -> Option<Place> {
        let mut place = self.checkout.find_field(class, field)?;
        let today = match self.revision {
            Some(_) => self.workspace.working_tree().find_field(class, field),
            None => Some(place.clone()),
        };
        place.now = today.and_then(|it| Some(Present { line: it.line?, path: it.path, is_guess: false }));
        self.sign(&mut place);
        Some(place)
    }

    fn find(&self, frame: &Frame) -> Option<Place> {
        let Some(symbolicated) = frame.symbolicated() else { return self.checkout.find_frame(frame.java()?) };
        let mut place = self.checkout.find_native(symbolicated.file.as_deref().filter(|_| frame.names_a_file())?)?;
        place.line = symbolicated.line;
        // Every crate has a `lib.rs`, so the name alone is not enough.
        let has_the_function = || self.checkout.files.open(&place.path).is_some_and(|file| file.defines(frame));
        if place.moved && !has_the_function() { None } else { Some(place) }
    }

    pub(super) fn sign(&self, place: &mut Place) {
        place.commit = self.checkout.commit().map(str::to_owned);
        place.owners = self.workspace.owners_of(place.now.as_ref().map_or(&place.path, |now| &now.path));
    }

    /// The working tree is searched only for a file that is no longer where it was.
    fn successor(&self, built: &SourceFile, frame: &Frame) -> Option<Successor> {
        let moved = || {
            let today = self.workspace.working_tree();
            let found = match frame.java() {
                Some(java) => today.find_frame(java),
                None => today.with_longest_ending(&built.path.split('/').collect::<Vec<_>>()).map(|(place, _)| place),
            };
            // A namesake that was there all along is another file.
            let is_new = |path: &String| !self.checkout.files_named(last_part(path)).contains(path);
            let found = found?;
            self.workspace.today.open(&std::iter::once(found.path).chain(found.rivals).find(is_new)?)
        };
        let file = self.workspace.today.open(&built.path).or_else(moved)?;
        let changes = (file.text != built.text).then(|| Changes::between(&built.text, &file.text));
        Some(Successor { file, changes })
    }
}

fn check(place: &mut Place, call: Call, file: &SourceFile) {
    place.stale = place.line.is_some_and(|line| file.rules_out(call.frame, line));
    if place.sure_line().is_none() {
        place.function_line = file.likeliest_line(call);
    }
    place.may_be_inlined = Language::of(&place.path) == Some(Language::Kotlin)
        && !place.moved
        && place.line.is_some_and(|line| file.ends_before(line));
}

/// What a commit's file has become in the working tree.
struct Successor {
    file: Arc<SourceFile>,
    changes: Option<Changes>,
}

impl Successor {
    fn place_of(&self, call: Call, built: &Place) -> Option<Present> {
        let present = |line, is_guess| Present { path: self.file.path.clone(), line, is_guess };
        let Some(changes) = &self.changes else {
            return Some(present(built.best_line()?, built.sure_line().is_none()));
        };
        match built.sure_line().and_then(|line| changes.follow(line)) {
            // A line as plain as `lock.lock()` can be matched with another function's.
            Some(Followed::Kept(line)) if !self.file.rules_out(call.frame, line) => Some(present(line, false)),
            _ => Some(present(self.file.likeliest_line(call)?, true)),
        }
    }
}
