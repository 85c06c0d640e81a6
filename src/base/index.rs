//! Indexes into flat columns, each with a type of its own so that one cannot be taken for another.

/// Declares a four-byte index, by which a `Vec` or a slice can be subscripted.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        #[allow(dead_code, reason = "not every index needs both")]
        impl $name {
            #[inline]
            pub fn at(position: usize) -> Self {
                Self(position as u32)
            }

            /// Every index of a column of this length.
            #[inline]
            pub fn up_to(length: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..length as u32).map(Self)
            }
        }

        $crate::base::index::index_type!(@subscript $name, Vec<T>);
        $crate::base::index::index_type!(@subscript $name, [T]);
    };
    (@subscript $name:ident, $column:ty) => {
        impl<T> std::ops::Index<$name> for $column {
            type Output = T;

            #[inline]
            fn index(&self, index: $name) -> &T {
                &self[index.0 as usize]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $column {
            #[inline]
            fn index_mut(&mut self, index: $name) -> &mut T {
                &mut self[index.0 as usize]
            }
        }
    };
}
pub(crate) use index_type;
