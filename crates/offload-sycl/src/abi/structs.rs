//! The structs that calls pass. Most start with a tag and a link to extensions, which are all hints here.

use super::{In, Unused};

macro_rules! structs {
    ($($name:ident $in_c:literal { $($field:ident $field_in_c:literal: $ty:ty),* })*) => {
        $(#[derive(Clone, Copy)]
        #[repr(C)]
        pub(crate) struct $name {
            $(pub(crate) $field: $ty),*
        })*

        /// Each struct's name and size, and its fields' names and offsets.
        #[cfg(test)]
        pub(super) const ALL: &[(&str, usize, &[(&str, usize)])] =
            &[$(($in_c, size_of::<$name>(), &[$(($field_in_c, std::mem::offset_of!($name, $field))),*])),*];
    };
}

type Head = [Unused; 2];

structs! {
    Binary "ur_device_binary_t" { _head "stype": Head, target "pDeviceTargetSpec": In<u8> }
    BufferProperties "ur_buffer_properties_t" { _head "stype": Head, host "pHost": usize }
    BufferRegion "ur_buffer_region_t" { _head "stype": Head, origin "origin": usize, size "size": usize }
    Constant "ur_specialization_constant_info_t" { id "id": u32, size "size": usize, value "pValue": In<u8> }
    Corner "ur_rect_offset_t" { x "x": usize, y "y": usize, z "z": usize }
    Extent "ur_rect_region_t" { width "width": usize, height "height": usize, depth "depth": usize }
    LaunchProperty "ur_kernel_launch_property_t" { id "id": u32, _value "value": [u64; 2] }
    QueueProperties "ur_queue_properties_t" { _head "stype": Head, flags "flags": u32 }
    UsmDescription "ur_usm_desc_t" { _head "stype": Head, _hints "hints": u32, align "align": u32 }
}
