//! A large input that several threads read at offsets of their own.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use flate2::bufread::MultiGzDecoder;

use super::{archive, is_stream, name_of, too_large, with_contents};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;

/// The most that a gzip or a pipe may put on the disk.
const LARGEST_COPY: u64 = 64 << 30;

pub enum Seekable {
    File { file: File, len: u64, modified: Option<SystemTime> },
    Memory(Vec<u8>),
}

impl From<Vec<u8>> for Seekable {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Memory(bytes)
    }
}

impl Seekable {
    /// A gzip, a pipe or a zip's member is first copied to a temporary file that has no name, and so cannot be left behind.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self> {
        let name = name_of(path);
        let fail = |error: io::Error| Error::reading(&name, &error);
        if path.is_file() && !is_stream(path) {
            let file = File::open(path).map_err(fail)?;
            let len = file.metadata().map_err(fail)?.len();
            let whole = Self::of_file(file, len);
            if !archive::is_gzip(&whole.head(2).map_err(fail)?) {
                return Ok(whole);
            }
        }
        with_contents(path, |contents, _| {
            let mut reader = BufReader::new(contents);
            if archive::is_gzip(reader.fill_buf().map_err(fail)?) {
                copy(MultiGzDecoder::new(reader), progress)
            } else {
                copy(reader, progress)
            }
        })
    }

    fn of_file(file: File, len: u64) -> Self {
        let modified = file.metadata().and_then(|about| about.modified()).ok();
        Self::File { file, len, modified }
    }

    /// Whether the file has been written to since it was opened.
    pub fn has_changed(&self) -> bool {
        let Self::File { file, len, modified } = self else { return false };
        !file.metadata().is_ok_and(|now| now.len() == *len && now.modified().ok() == *modified)
    }

    /// Whether the path still leads to a file like this one.
    pub fn is_still(&self, path: &Path) -> bool {
        let Self::File { len, modified, .. } = self else { return false };
        path.metadata().is_ok_and(|now| now.len() == *len && now.modified().ok() == *modified)
    }

    /// Calls `each` with all of it, a piece at a time.
    pub fn for_each_piece(&self, mut each: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 20];
        for offset in (0..self.len()).step_by(buffer.len()) {
            let piece = &mut buffer[..(self.len() - offset).min(1 << 20) as usize];
            self.read_at(piece, offset)?;
            each(piece)?;
        }
        Ok(())
    }

    /// The first bytes, or all of them if there are fewer.
    pub fn head(&self, most: usize) -> io::Result<Vec<u8>> {
        let mut head = vec![0; self.len().min(most as u64) as usize];
        self.read_at(&mut head, 0)?;
        Ok(head)
    }

    /// Text with a byte order mark is decoded into memory. Any other stays where it is.
    pub fn into_utf8(self) -> io::Result<Self> {
        if encoding_rs::Encoding::for_bom(&self.head(3)?).is_none() {
            return Ok(self);
        }
        Ok(Self::Memory(super::decode(&self.head(usize::MAX)?).into_owned().into_bytes()))
    }

    pub fn into_reader(self) -> Reader {
        Reader::new(Arc::new(self))
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::File { len, .. } => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        match self {
            Self::File { file, .. } => read_at(file, buffer, offset),
            Self::Memory(bytes) => bytes.get(offset as usize..).unwrap_or_default().read_exact(buffer),
        }
    }
}

/// Its clones share the file, and each has its own position.
#[derive(Clone)]
pub struct Reader {
    file: Arc<Seekable>,
    position: u64,
}

impl Reader {
    pub fn new(file: Arc<Seekable>) -> Self {
        Self { file, position: 0 }
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.len().saturating_sub(self.position).min(buffer.len() as u64);
        self.file.read_at(&mut buffer[..count as usize], self.position)?;
        self.position += count;
        Ok(count as usize)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.file.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

fn copy(mut reader: impl Read, progress: &Progress) -> Result<Seekable> {
    let fail = |error: io::Error| {
        Error::new(
            format!("it cannot be unpacked to the temporary folder: {error}"),
            "Make room there, or unpack it yourself.",
        )
    };
    let mut file = tempfile::tempfile().map_err(fail)?;
    let mut len = 0;
    let mut buffer = vec![0; 1 << 20];
    loop {
        progress.check()?;
        let count = reader
            .read(&mut buffer)
            .map_err(|error| Error::new(format!("it is cut short or damaged ({error})"), "Copy it again."))?;
        len += count as u64;
        match count {
            0 => return Ok(Seekable::of_file(file, len)),
            _ if len > LARGEST_COPY => return Err(too_large(LARGEST_COPY)),
            _ => file.write_all(&buffer[..count]).map_err(fail)?,
        }
    }
}

#[cfg(unix)]
fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        match std::os::windows::fs::FileExt::seek_read(file, buffer, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => {
                buffer = &mut buffer[count..];
                offset += count as u64;
            }
        }
    }
    Ok(())
}
