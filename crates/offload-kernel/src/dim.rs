//! Indices and sizes in three dimensions.

/// An index or a size in three dimensions. An unused dimension has size 1 and index 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Dim3 {
    /// The dimension that varies fastest between neighbouring threads.
    pub x: usize,
    /// The second dimension.
    pub y: usize,
    /// The third dimension.
    pub z: usize,
}

impl Dim3 {
    #[inline]
    pub(crate) fn widen(x: u32, y: u32, z: u32) -> Self {
        Self { x: x as usize, y: y as usize, z: z as usize }
    }
}
