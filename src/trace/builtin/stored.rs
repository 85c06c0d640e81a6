//! Where a bundle's bytes are between the two passes, and getting them back.

use std::io::Read;

use rustc_hash::FxHashMap;

use super::packets::LARGEST_PACKET;
use super::{OTHER_ENGINE, unreadable};
use crate::base::error::{Error, Result};
use crate::input::Seekable;

pub const MOST_INFLATED: usize = 8 << 30;
const MOST_CACHED: usize = 128 << 20;

#[derive(Clone, Copy)]
pub struct Span {
    pub offset: u64,
    pub length: usize,
}

pub enum Stored {
    InFile(Span),
    Inflated(Box<[u8]>),
    Packed { packet: Span, inside: Span },
}

/// As much as can be had, and whether that is all.
pub fn inflate(packed: &[u8]) -> (Vec<u8>, bool) {
    let mut inner = Vec::new();
    let is_whole = flate2::read::ZlibDecoder::new(packed).take(LARGEST_PACKET as u64).read_to_end(&mut inner).is_ok();
    (inner, is_whole)
}

#[derive(Default)]
pub struct Fetcher {
    buffer: Vec<u8>,
    /// Recent compressed packets by their offsets, since bundles that are close in time are close in the file.
    cache: FxHashMap<u64, Vec<u8>>,
    cached: usize,
    inflated: usize,
}

impl Fetcher {
    pub fn bytes<'a>(&'a mut self, stored: &'a Stored, file: &Seekable) -> Result<&'a [u8]> {
        match stored {
            Stored::Inflated(bytes) => Ok(bytes),
            Stored::InFile(span) => self.read(*span, file),
            Stored::Packed { packet, inside } => {
                if !self.cache.contains_key(&packet.offset) {
                    self.inflate_again(*packet, file)?;
                }
                let start = inside.offset as usize;
                Ok(self.cache[&packet.offset].get(start..start + inside.length).unwrap_or_default())
            }
        }
    }

    fn read(&mut self, span: Span, file: &Seekable) -> Result<&[u8]> {
        self.buffer.resize(span.length, 0);
        file.read_at(&mut self.buffer, span.offset).map_err(unreadable)?;
        Ok(&self.buffer)
    }

    fn inflate_again(&mut self, packet: Span, file: &Seekable) -> Result<()> {
        if self.cached > MOST_CACHED {
            self.cache.clear();
            self.cached = 0;
        }
        let (inner, _) = inflate(self.read(packet, file)?);
        self.cached += inner.len();
        self.inflated += inner.len();
        if self.inflated > 2 * MOST_INFLATED {
            return Err(Error::new("its compressed packets are too far out of order", OTHER_ENGINE));
        }
        self.cache.insert(packet.offset, inner);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_that_was_not_kept_is_inflated_again() {
        let mut bytes = b"head".to_vec();
        flate2::read::ZlibEncoder::new(&b"one two"[..], flate2::Compression::fast()).read_to_end(&mut bytes).unwrap();
        let packet = Span { offset: 4, length: bytes.len() - 4 };
        let file = bytes.into();
        let mut fetcher = Fetcher::default();
        for (offset, word) in [(4, b"two"), (0, b"one")] {
            let stored = Stored::Packed { packet, inside: Span { offset, length: 3 } };
            assert_eq!(fetcher.bytes(&stored, &file).unwrap(), word);
        }
        assert_eq!(fetcher.inflated, 7);
    }
}
