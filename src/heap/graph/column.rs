//! The flat arrays that hold one value for each object.
//!
//! They are read in no order, so with 4 KiB pages most of the time goes to page faults and to finding pages. A column
//! asks Linux for huge pages, and gives its memory back the moment that it is dropped.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Not};

use bytemuck::Pod;
use memmap2::MmapMut;
use rustc_hash::FxHashMap;

use super::ObjectIx;
use crate::base::error::{Error, Result};

/// Room that is never filled takes no memory.
pub struct Column<T> {
    memory: MmapMut,
    len: usize,
    values: PhantomData<T>,
}

impl<T: Pod> Column<T> {
    pub fn with_room(room: usize) -> Result<Self> {
        let memory = MmapMut::map_anon(room.max(1) * size_of::<T>()).map_err(|error| {
            Error::new(
                format!("there is not enough memory for the object graph: {error}"),
                "Close other programs, or use `defrost heap`, which needs little.",
            )
        })?;
        // Only a hint.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, len: 0, values: PhantomData })
    }

    pub fn zeroed(len: usize) -> Result<Self> {
        Ok(Self { len, ..Self::with_room(len)? })
    }

    /// `count` is at least as many as there are values.
    pub fn of(count: usize, values: impl IntoIterator<Item = T>) -> Result<Self> {
        let mut column = Self::with_room(count)?;
        for value in values {
            column.push(value);
        }
        Ok(column)
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        bytemuck::cast_slice_mut(&mut self.memory)[self.len] = value;
        self.len += 1;
    }

    pub fn extend(&mut self, values: &[T]) {
        let start = self.len;
        self.len += values.len();
        self[start..].copy_from_slice(values);
    }
}

impl<T: Pod> Deref for Column<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &bytemuck::cast_slice(&self.memory)[..self.len]
    }
}

impl<T: Pod> DerefMut for Column<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(&mut self.memory)[..self.len]
    }
}

/// A size for each object. Nearly all fit in a `T`; the few that do not are in a map.
pub struct Sizes<T> {
    pub(super) small: Column<T>,
    pub(super) large: FxHashMap<ObjectIx, u64>,
}

impl<T: Pod + Not<Output = T> + Into<u64> + TryFrom<u64>> Sizes<T> {
    #[inline(always)]
    pub fn get(&self, object: ObjectIx) -> u64 {
        let small: u64 = self.small[object].into();
        if small == (!T::zeroed()).into() { self.large_one(object).unwrap_or(small) } else { small }
    }

    #[cold]
    fn large_one(&self, object: ObjectIx) -> Option<u64> {
        self.large.get(&object).copied()
    }

    #[inline(always)]
    pub fn set(&mut self, object: ObjectIx, size: u64) {
        self.small[object] = T::try_from(size).unwrap_or_else(|_| {
            self.large.insert(object, size);
            !T::zeroed()
        });
    }
}

/// A set of objects.
#[derive(Default)]
pub struct Bits(pub(super) Vec<u64>);

impl Bits {
    pub fn new(count: usize) -> Self {
        Self(vec![0; count / 64 + 1])
    }

    #[inline(always)]
    pub fn has(&self, object: ObjectIx) -> bool {
        self.0[object.0 as usize / 64] >> (object.0 % 64) & 1 == 1
    }

    /// Returns whether it is new.
    #[inline(always)]
    pub fn add(&mut self, object: ObjectIx) -> bool {
        let is_new = !self.has(object);
        self.0[object.0 as usize / 64] |= 1 << (object.0 % 64);
        is_new
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, object: ObjectIx) -> bool {
        let was_there = self.has(object);
        self.0[object.0 as usize / 64] &= !(1 << (object.0 % 64));
        was_there
    }

    pub fn members(&self) -> impl Iterator<Item = ObjectIx> {
        let mut words = self.0.iter().zip(0u32..);
        let (mut word, mut at) = (0u64, 0);
        std::iter::from_fn(move || {
            while word == 0 {
                (word, at) = words.next().map(|(word, at)| (*word, at))?;
            }
            let bit = word.trailing_zeros();
            word &= word - 1;
            Some(ObjectIx(64 * at + bit))
        })
    }
}
