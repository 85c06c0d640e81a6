//! A forward reader over part of a dump. No length from the file is believed beyond the bytes that are there.

use std::ops::Range;

use super::{WRITTEN_LATE, damaged, number};
use crate::base::error::{Error, Result};
use crate::input::Seekable;

/// No real object's fields or class's statics come near it.
pub const LARGEST_TAKE: usize = 16 << 20;

pub struct Stream<'a> {
    file: &'a Seekable,
    buffer: Vec<u8>,
    /// The unread part of the buffer.
    at: usize,
    filled: usize,
    /// The file offset of `buffer[filled]`.
    next: u64,
    end: u64,
    capacity: usize,
}

impl<'a> Stream<'a> {
    pub fn new(file: &'a Seekable, range: Range<u64>, capacity: usize) -> Self {
        Self { file, buffer: Vec::new(), at: 0, filled: 0, next: range.start, end: range.end, capacity }
    }

    #[inline(always)]
    pub fn offset(&self) -> u64 {
        self.next - (self.filled - self.at) as u64
    }

    #[inline(always)]
    pub fn left(&self) -> u64 {
        self.end - self.offset()
    }

    pub fn require(&self, length: u64) -> Result<()> {
        if length <= self.left() {
            Ok(())
        } else if self.end == self.file.len() {
            Err(Error::new(
                format!("it is cut short: the record at offset {} runs past the end of the file", self.offset()),
                WRITTEN_LATE,
            ))
        } else {
            Err(damaged(format!("the record at offset {} runs past the end of its segment", self.offset())))
        }
    }

    #[inline(always)]
    pub fn peek(&mut self, length: usize) -> Result<&[u8]> {
        if self.filled - self.at < length {
            self.refill(length)?;
        }
        Ok(&self.buffer[self.at..self.at + length])
    }

    #[inline(always)]
    pub fn take(&mut self, length: usize) -> Result<&[u8]> {
        if self.filled - self.at < length {
            self.refill(length)?;
        }
        self.at += length;
        Ok(&self.buffer[self.at - length..self.at])
    }

    #[inline(always)]
    pub fn number(&mut self, length: usize) -> Result<u64> {
        self.take(length).map(number)
    }

    #[inline(always)]
    pub fn skip(&mut self, length: u64) -> Result<()> {
        if length <= (self.filled - self.at) as u64 {
            self.at += length as usize;
        } else {
            self.require(length)?;
            self.next = self.offset() + length;
            self.at = 0;
            self.filled = 0;
        }
        Ok(())
    }

    #[cold]
    fn refill(&mut self, length: usize) -> Result<()> {
        self.require(length as u64)?;
        if length > LARGEST_TAKE {
            return Err(damaged(format!("the object at offset {} claims {length} bytes of fields", self.offset())));
        }
        let wanted = length.max(self.left().min(self.capacity as u64) as usize);
        self.buffer.copy_within(self.at..self.filled, 0);
        self.filled -= self.at;
        self.at = 0;
        self.buffer.resize(wanted.max(self.buffer.len()), 0);
        let read = self.file.read_at(&mut self.buffer[self.filled..wanted], self.next);
        read.map_err(|error| Error::new(format!("cannot be read at offset {}: {error}", self.next), WRITTEN_LATE))?;
        self.next += (wanted - self.filled) as u64;
        self.filled = wanted;
        Ok(())
    }
}
