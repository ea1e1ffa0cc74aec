//! The block of a launch whose work-groups are the adapter's to choose.

use offload::{DeviceInfo, DeviceKind};

/// As in `Grid::cover`.
const USUAL_THREADS: usize = 256;

/// The most threads to give a block, so that a small range still reaches every compute unit.
fn budget(device: &DeviceInfo, most: usize, size: [usize; 3]) -> usize {
    let items = size.iter().fold(1, |all: usize, &it| all.saturating_mul(it));
    let for_each_unit = items
        .div_ceil(2 * device.compute_units.max(1) as usize)
        .min(USUAL_THREADS)
        .next_power_of_two();
    let least = if device.kind == DeviceKind::Cpu { 16 } else { device.lanes as usize };
    for_each_unit.max(least).min(most)
}

/// For a kernel whose threads beyond the range end by themselves, along the first `axes`.
pub(crate) fn covering(
    device: &DeviceInfo,
    most: usize,
    size: [usize; 3],
    axes: usize,
) -> [usize; 3] {
    let (mut left, mut block) = (1 << budget(device, most, size).ilog2(), [1; 3]);
    for axis in 0..axes.min(3) {
        let whole = size[axis].min(left).next_power_of_two();
        block[axis] = whole.min(device.limits.block[axis] as usize);
        left /= block[axis];
    }
    // A GPU has far fewer blocks along y and z than along x.
    for axis in 1..axes.min(3) {
        while size[axis].div_ceil(block[axis]) > device.limits.grid[axis] as usize
            && block[axis] < device.limits.block[axis] as usize
            && let Some(other) = (0..axis).find(|&other| block[other] > 1)
        {
            (block[other], block[axis]) = (block[other] / 2, block[axis] * 2);
        }
    }
    block
}

/// For any other kernel.
pub(crate) fn dividing(device: &DeviceInfo, most: usize, size: [usize; 3]) -> [usize; 3] {
    let mut left = budget(device, most, size);
    [0, 1, 2].map(|axis| {
        let limit = left.min(device.limits.block[axis] as usize).min(size[axis]);
        let divisors = || (1..=limit).rev().filter(|&it| size[axis].is_multiple_of(it));
        let whole_lane_groups =
            divisors().find(|it| axis == 0 && it.is_multiple_of(device.lanes as usize));
        let threads = whole_lane_groups.or_else(|| divisors().next()).unwrap_or(1);
        left /= threads;
        threads
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gpu() -> DeviceInfo {
        let mut device = DeviceInfo::new("cuda", 0, DeviceKind::Gpu);
        (device.compute_units, device.limits.grid, device.limits.block[2]) =
            (100, [1 << 30, 65535, 65535], 64);
        device
    }

    #[test]
    fn a_free_block_is_full_whatever_the_range() {
        let block = |size, axes| covering(&gpu(), 1024, size, axes);
        assert_eq!(block([1_000_003, 1, 1], 1), [256, 1, 1]);
        assert_eq!(block([3, 100_003, 1], 2), [4, 64, 1]);
        assert_eq!(block([3, 100_003, 1], 1), [4, 1, 1]);
        assert_eq!(block([1, 1, 100_003], 3), [1, 1, 64]);
        assert_eq!(block([256, 1_000_000, 1], 2), [16, 16, 1]);
        assert_eq!(block([16, 16, 66_000], 3), [8, 16, 2]);
        assert_eq!(block([4000, 1, 1], 1), [32, 1, 1]);
    }

    #[test]
    fn any_other_divides_it() {
        let block = |size| dividing(&gpu(), 1024, size);
        assert_eq!(block([1_000_000, 1, 1]), [160, 1, 1]);
        assert_eq!(block([1_000_003, 1, 1]), [1, 1, 1]);
        assert_eq!(block([10, 100_000, 1]), [10, 25, 1]);
    }
}
