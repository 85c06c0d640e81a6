//! Which of a report's classes a checkout makes the project's own.

use std::collections::{BTreeSet, HashSet};

use super::Checkout;
use crate::code::frame::JavaFrame;
use crate::code::ownership::{self, Declared, Owner};
use crate::code::{names, sdks};

impl Checkout {
    /// `None` unless the sources are those of the app with these frames and this package.
    ///
    /// The working directory is the default root, and it may be some other project. That must not disown the app's frames.
    pub fn declared_if_related<'a>(
        &self,
        frames: impl Iterator<Item = &'a JavaFrame>,
        package: Option<&str>,
    ) -> Option<Declared> {
        if !self.has_java_or_kotlin {
            return None;
        }
        let mut frames: Vec<_> = frames.collect::<HashSet<_>>().into_iter().collect();
        frames.retain(|frame| ownership::listed(frame.class()) != Some(Owner::Platform));
        let mut declared = Declared { packages: self.own_packages(&frames), classes: BTreeSet::new() };
        let is_in_app = |name: &str| package.is_some_and(|package| names::is_in_package(name, package));
        let mut is_related = declared.packages.iter().any(|name| is_in_app(name));
        let mut is_a_library_here = false;
        for frame in frames {
            if declared.packages.contains(frame.package()) {
                is_related = true;
                continue;
            }
            let Some(place) = self.find_frame(frame) else { continue };
            let has_a_copy = self.is_in_its_package(frame, &place.path);
            let has_moved = !has_a_copy && self.has_moved_here(frame, &place.path);
            if has_a_copy || has_moved {
                declared.classes.insert(names::outermost(frame.class()).to_owned());
            }
            is_a_library_here |= has_a_copy;
            is_related |= has_moved || is_in_app(frame.class());
        }
        // A library's class that some other app has copied is no sign that this is the report's app.
        (is_related || (is_a_library_here && package.is_none())).then_some(declared)
    }

    /// Files of one folder can differ, so those that the frames name are read too.
    fn own_packages(&self, frames: &[&JavaFrame]) -> BTreeSet<String> {
        let file_names: BTreeSet<_> = frames.iter().filter_map(|frame| frame.source_file()).collect();
        let named = file_names.into_iter().flat_map(|name| self.files_named(name)).map(String::as_str);
        let mut packages = self.packages.clone();
        packages.extend(self.packages_of(named).into_iter().flatten());
        packages.retain(|package| ownership::listed(package) != Some(Owner::Platform));
        // Apps put a class or two into a library's package to reach its internals. That does not make the rest theirs.
        let of_libraries = packages.iter().filter(|package| ownership::listed(package).is_some()).count();
        if of_libraries * 2 <= packages.len() {
            packages.retain(|package| ownership::listed(package).is_none());
        }
        packages
    }

    pub(super) fn is_in_its_package(&self, frame: &JavaFrame, path: &str) -> bool {
        self.package_of(path).as_deref() == Some(frame.package())
    }

    /// Whether a file of the frame's name in another package is the frame's own, rather than a namesake of a library's.
    pub(super) fn has_moved_here(&self, frame: &JavaFrame, path: &str) -> bool {
        let is_a_librarys = ownership::listed(frame.class()).is_some() || sdks::of_class(frame.class()).is_some();
        let is_akin = |package: String| {
            names::is_in_package(&package, names::maker(frame.class()))
                || names::simple(&package) == names::simple(frame.package())
        };
        !is_a_librarys
            && self.package_of(path).is_some_and(is_akin)
            && self.files.open(path).is_some_and(|file| file.outline().is_some_and(|it| it.has_code_of(frame)))
    }
}
