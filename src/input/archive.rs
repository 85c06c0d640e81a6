//! gzip and zip, with a cap on what they inflate to.
//!
//! A zip's member has a path of its own, `all.zip/1.hprof`, as if the zip were a folder.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::seekable::Reader;
use super::{Kind, Seekable, TEXT_LIMIT, kind, read_at_most, too_large};
use crate::base::error::{Error, Result};
use crate::base::files::last_part;
use crate::base::progress::Progress;

/// What an app or a library has, and no bundle of evidence.
const PACKAGE_MEMBERS: [&str; 4] = ["AndroidManifest.xml", "classes.dex", "BundleConfig.pb", "META-INF/MANIFEST.MF"];

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

pub fn gunzip(bytes: Vec<u8>, limit: u64) -> Result<Vec<u8>> {
    if !is_gzip(&bytes) {
        return Ok(bytes);
    }
    let inflated = read_at_most(MultiGzDecoder::new(bytes.as_slice()), 0, limit);
    inflated.map_err(|error| damaged("gzip", &error))?.ok_or_else(|| too_large(limit))
}

/// Its clones share the file and the list of members.
#[derive(Clone)]
pub struct Zip {
    archive: ZipArchive<Reader>,
    file: Arc<Seekable>,
    members: Arc<[Member]>,
    by_path: Arc<HashMap<PathBuf, usize>>,
}

#[derive(Clone)]
pub struct Member {
    pub name: String,
    /// Inside the zip. It never leads out, whatever the name says.
    pub path: PathBuf,
    index: usize,
    size: u64,
}

impl Zip {
    /// The last one stays open, so that its list is read once for all its members.
    pub fn open(path: &Path) -> Result<Self> {
        static LAST: Mutex<Option<(PathBuf, Zip)>> = Mutex::new(None);
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, zip)) = last().as_ref().filter(|(known, zip)| known == path && zip.file.is_still(path)) {
            return Ok(zip.clone());
        }
        let zip =
            Self::read(Seekable::open(path, &Progress::silent())?).map_err(|error| error.in_file(path.display()))?;
        *last() = Some((path.to_owned(), zip.clone()));
        Ok(zip)
    }

    pub fn read(file: Seekable) -> Result<Self> {
        let fail = |error: zip::result::ZipError| damaged("zip", &error);
        let file = Arc::new(file);
        let mut archive = ZipArchive::new(Reader::new(file.clone())).map_err(fail)?;
        let mut members = Vec::new();
        for index in 0..archive.len() {
            // One whose own header is damaged is still listed, so that reading it gives the error that names it.
            let size = archive.by_index_raw(index).map_or(0, |member| member.size());
            let name = archive.name_for_index(index).and_then(|name| name.ok()).unwrap_or_default().replace('\\', "/");
            let parts = Path::new(&name).components().filter(|part| matches!(part, Component::Normal(_)));
            let path: PathBuf = parts.collect();
            if !name.ends_with('/') && !name.starts_with("__MACOSX") && path.file_name().is_some() {
                members.push(Member { name, path, index, size });
            }
        }
        members.sort_by(|a, b| a.path.iter().map(super::natural_key).cmp(b.path.iter().map(super::natural_key)));
        let by_path = members.iter().enumerate().map(|(at, member)| (member.path.clone(), at)).collect();
        Ok(Self { archive, file, members: members.into(), by_path: Arc::new(by_path) })
    }

    /// The zip that the path leads into, and the member.
    pub fn holding(path: &Path) -> Option<(Self, Member)> {
        let zip_path = path.ancestors().skip(1).find(|above| above.exists()).filter(|above| above.is_file())?;
        let zip = Self::open(zip_path).ok()?;
        let member = zip.members[*zip.by_path.get(path.strip_prefix(zip_path).ok()?)?].clone();
        Some((zip, member))
    }

    /// An APK, an app bundle or a JAR.
    pub fn is_a_package(&self) -> bool {
        PACKAGE_MEMBERS.iter().any(|name| self.by_path.contains_key(Path::new(name)))
    }

    /// Those that may be evidence, in name order. A bugreport's main text comes first.
    pub fn members(&self) -> Vec<Member> {
        let (mut main, others): (Vec<_>, Vec<_>) = self.members.iter().cloned().partition(is_bugreport_text);
        // A bugreport has hundreds of other files, and some are protobufs that look like traces.
        let is_a_bugreport = main.iter().any(|member| member.path.parent() == Some(Path::new("")))
            && ["main_entry.txt", "version.txt", "FS"]
                .iter()
                .any(|name| others.iter().any(|it| it.path.starts_with(name)));
        let is_wanted = |member: &Member| {
            let is_named_so = ["data/anr/", "trace", ".hprof", "mapping"].iter().any(|part| member.name.contains(part));
            !is_a_bugreport || (is_named_so && !member.name.ends_with(".winscope") && !member.name.contains("proto"))
        };
        main.extend(others.into_iter().filter(is_wanted));
        main
    }

    /// Calls `read` with the member's contents and their stated size.
    pub fn with_contents<T>(
        &mut self,
        member: &Member,
        read: impl FnOnce(&mut dyn Read, u64) -> Result<T>,
    ) -> Result<T> {
        let mut contents = self.archive.by_index(member.index).map_err(|error| damaged("zip's member", &error))?;
        read(&mut contents, member.size)
    }

    pub fn kind_of(&mut self, member: &Member) -> Result<Kind> {
        self.with_contents(member, |contents, _| {
            kind::of_reader(contents).map_err(|error| damaged("zip's member", &error))
        })
    }

    /// Calls `each` with every member that may hold a report. Returns those that could not be read.
    pub fn for_each_text(mut self, mut each: impl FnMut(&[u8])) -> Result<Vec<(Member, Error)>> {
        let mut unread = Vec::new();
        let mut texts = Vec::new();
        for member in self.members() {
            match self.kind_of(&member) {
                Ok(Kind::Text | Kind::Meminfo) => texts.push(member),
                Ok(_) => {}
                Err(error) => unread.push((member, error)),
            }
        }
        // The stated sizes refuse most bombs before they are inflated; the cap while reading catches those that lie.
        if texts.iter().fold(0, |sum: u64, member| sum.saturating_add(member.size)) > TEXT_LIMIT {
            return Err(too_large(TEXT_LIMIT));
        }
        let mut left = TEXT_LIMIT;
        for member in texts {
            let inflate = |contents: &mut dyn Read, size| {
                let bytes = read_at_most(contents, size, size).map_err(|error| damaged("zip's member", &error))?;
                gunzip(bytes.ok_or_else(|| damaged("zip's member", &"it is larger than it says"))?, left)
            };
            match self.with_contents(&member, inflate) {
                Ok(text) => {
                    left = left.checked_sub(text.len() as u64).ok_or_else(|| too_large(TEXT_LIMIT))?;
                    each(&text);
                }
                Err(error) if error == too_large(left) => return Err(too_large(TEXT_LIMIT)),
                Err(error) => unread.push((member, error)),
            }
        }
        Ok(unread)
    }
}

fn is_bugreport_text(member: &Member) -> bool {
    let name = last_part(&member.name);
    (name.starts_with("bugreport") || name.starts_with("dumpstate-")) && name.ends_with(".txt")
}

fn damaged(format: &str, error: &dyn std::fmt::Display) -> Error {
    Error::new(
        format!("the {format} cannot be unpacked ({error})"),
        "Copy it again, or unpack it and pass the contents.",
    )
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    fn zipped(members: &[(String, String)]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (number, (name, text)) in members.iter().enumerate() {
            zip.start_file(format!("{name}{number}.txt"), zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn texts(bytes: Vec<u8>) -> Result<(Vec<String>, usize)> {
        let mut found = Vec::new();
        let unread =
            Zip::read(bytes.into())?.for_each_text(|text| found.push(String::from_utf8_lossy(text).into_owned()))?;
        found.sort();
        Ok((found, unread.len()))
    }

    fn members() -> impl Strategy<Value = Vec<(String, String)>> {
        prop::collection::vec((r"(\.\./|/|\./|a/|b\\)*", "at [a-z \n]{0,200}"), 1..6)
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn every_text_comes_out_as_it_went_in_and_no_name_leads_out(members in members()) {
            let mut expected: Vec<_> = members.iter().map(|(_, text)| text.clone()).collect();
            expected.sort();
            prop_assert_eq!(texts(zipped(&members)), Ok((expected, 0)));
            for member in Zip::read(zipped(&members).into()).unwrap().members() {
                prop_assert!(member.path.components().all(|part| matches!(part, Component::Normal(_))));
            }
        }

        #[test]
        fn a_damaged_zip_is_refused_or_gives_only_texts_that_went_in(members in members(), at: prop::sample::Index, byte: u8, is_cut: bool) {
            let mut bytes = zipped(&members);
            if is_cut {
                bytes.truncate(at.index(bytes.len()));
            } else {
                *at.get_mut(&mut bytes) = byte;
            }
            if let Ok((found, _)) = texts(bytes) {
                prop_assert!(found.iter().all(|text| members.iter().any(|(_, own)| own == text)), "{found:?}");
            }
        }
    }
}
