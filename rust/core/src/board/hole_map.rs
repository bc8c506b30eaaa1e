//! A table by hole.

use std::ops::{Index, IndexMut};

use crate::Hole;

/// A value for each hole, looked up without a bounds check or a conversion.
#[derive(Clone, Copy)]
pub struct HoleMap<T>([T; 256]);

impl<T: Copy> HoleMap<T> {
    /// The same value everywhere.
    pub const fn filled(value: T) -> Self {
        HoleMap([value; 256])
    }

    /// The value of `value` at each hole.
    pub fn from_fn(mut value: impl FnMut(Hole) -> T) -> Self
    where
        T: Default,
    {
        let mut map = Self::filled(T::default());
        for hole in Hole::ALL {
            map[hole] = value(hole);
        }
        map
    }
}

impl<T> Index<Hole> for HoleMap<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, hole: Hole) -> &T {
        &self.0[hole.code()]
    }
}

impl<T> IndexMut<Hole> for HoleMap<T> {
    #[inline(always)]
    fn index_mut(&mut self, hole: Hole) -> &mut T {
        &mut self.0[hole.code()]
    }
}
