//! Choosing the teams and the threads of a launch.

use offload::{DeviceInfo, DeviceKind};
use offload_core::abi::MAX_ALIGN;
use offload_core::abi::openmp::{Form, Region};

/// A GPU's block, where nothing asks for another.
const GPU_THREADS: u32 = 128;

/// The fewest threads on a CPU for a region that can tell, and so may expect several.
const SEVERAL_THREADS: u32 = 8;

/// The blocks for each of a CPU's threads, so that uneven turns even out.
const BLOCKS_PER_CORE: u64 = 16;

/// The blocks for each of a GPU's compute units. That is twice what it holds at once.
const BLOCKS_PER_UNIT: u64 = 32;

/// The same on either, where no loop says how much work there is, or a CPU has little.
const FEW_BLOCKS: u64 = 4;

/// A CPU gets more blocks than that only if each lane still has this many turns.
const TURNS_PER_BLOCK: u64 = 64;

/// The most memory for the blocks' own variables and records, unless the program asks for more teams.
const MEMORY_BYTES: u64 = 256 << 20;

/// What a device can do with one region.
pub(crate) struct Room {
    /// The threads that run at once, which on a GPU is a good block.
    width: u32,
    most_threads: u32,
    spacing: u32,
    is_gpu: bool,
    units: u64,
}

/// What a construct and the environment ask for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wishes {
    pub(crate) teams: Option<u32>,
    pub(crate) most_teams: Option<u32>,
    pub(crate) most_threads: Option<u32>,
    /// The turns of its `distribute` loop.
    pub(crate) trips: Option<u64>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Shape {
    pub(crate) teams: u32,
    pub(crate) blocks: u32,
    /// The block's threads that are used.
    pub(crate) lanes: u32,
    pub(crate) spacing: u32,
    pub(crate) thread_limit: u32,
    pub(crate) block_stride: u64,
}

impl Room {
    /// `vector_lanes` are those of its code for the host. The other two limit a block of this kernel.
    pub(crate) fn new(
        region: &Region,
        device: &DeviceInfo,
        vector_lanes: Option<u32>,
        block_threads: u32,
        free_shared_bytes: usize,
    ) -> Self {
        let is_gpu = device.kind == DeviceKind::Gpu;
        let spacing =
            if is_gpu && region.waits && region.form != Form::Alone { device.lanes } else { 1 };
        let by_memory = (free_shared_bytes as u64).checked_div(region.shared_per_thread.into());
        let most_threads =
            u64::from(block_threads / spacing).min(by_memory.unwrap_or(u64::MAX)).max(1) as u32;
        let width = if is_gpu { GPU_THREADS } else { vector_lanes.unwrap_or(device.lanes) };
        Self { width, most_threads, spacing, is_gpu, units: device.compute_units.into() }
    }

    #[inline]
    pub(crate) fn shape(&self, region: &Region, wishes: Wishes) -> Shape {
        let wishes = Wishes { most_threads: wishes.most_threads.or(region.most_threads), ..wishes };
        let threads = self.threads(region, wishes);
        let lanes =
            if region.form == Form::Packed { self.width.min(self.most_threads) } else { threads };
        let records =
            (region.memory_per_thread * u64::from(lanes)).next_multiple_of(MAX_ALIGN as u64);
        let block_stride = region.memory_per_block + records;
        let teams = wishes.teams.unwrap_or_else(|| {
            let per_unit = match (wishes.trips, self.is_gpu) {
                (None, _) => FEW_BLOCKS,
                (_, true) => BLOCKS_PER_UNIT,
                (_, false) => BLOCKS_PER_CORE,
            };
            let blocks = (self.units * per_unit).min(MEMORY_BYTES / block_stride.max(1)).max(1);
            let (trips, lanes) = (wishes.trips.unwrap_or(u64::MAX), u64::from(lanes));
            let rows = trips.div_ceil(lanes);
            let worthwhile = if self.is_gpu {
                rows
            } else {
                (rows / TURNS_PER_BLOCK).max(self.units * FEW_BLOCKS)
            };
            let teams = match region.form {
                Form::Packed => trips.min(blocks.min(worthwhile) * lanes),
                Form::OneLoop => rows.min(blocks).min(worthwhile),
                _ => trips.min(blocks),
            };
            teams.min(wishes.most_teams.unwrap_or(i32::MAX as u32).into()) as u32
        });
        let (blocks, lanes) = match region.form {
            Form::Packed => (teams.div_ceil(lanes), lanes.min(teams)),
            _ => (teams, lanes),
        };
        let thread_limit =
            wishes.most_threads.map_or(threads, |most| most.min(self.most_threads).max(threads));
        Shape { teams, blocks, lanes, spacing: self.spacing, thread_limit, block_stride }
    }

    fn threads(&self, region: &Region, wishes: Wishes) -> u32 {
        let usual = match region.wanted_threads {
            Some(wanted) => wanted.max(self.width).max(SEVERAL_THREADS),
            None if region.waits => self.width.max(SEVERAL_THREADS),
            None => self.width,
        };
        let threads = match (region.form, wishes.most_threads) {
            (Form::Alone | Form::Packed, _) => 1,
            // A CPU runs a wider block in several passes over its memory.
            (_, Some(most)) if region.wanted_threads.is_none() && !self.is_gpu => usual.min(most),
            (_, most) => most.unwrap_or(usual),
        };
        threads.min(self.most_threads)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(
        form: Form,
        kind: DeviceKind,
        change: fn(&mut Region),
        wishes: Wishes,
    ) -> (u32, u32, u32, u32) {
        let (mut region, mut device) = (Region::default(), DeviceInfo::new("test", 0, kind));
        (region.form, device.compute_units) = (form, 2);
        change(&mut region);
        let Shape { teams, blocks, lanes, spacing, .. } =
            Room::new(&region, &device, Some(16), 1024, 4096).shape(&region, wishes);
        (teams, blocks, lanes, spacing)
    }

    #[test]
    fn a_loop_fills_the_lanes_and_then_the_cores() {
        let of = |form, trips| {
            shape(form, DeviceKind::Cpu, |_| {}, Wishes { trips: Some(trips), ..Wishes::default() })
        };
        assert_eq!(of(Form::OneLoop, 40), (3, 3, 16, 1));
        assert_eq!(of(Form::OneLoop, 1 << 40), (32, 32, 16, 1));
        assert_eq!(of(Form::Teams, 5), (5, 5, 16, 1));
        assert_eq!(of(Form::Packed, 40), (40, 3, 16, 1));
        assert_eq!(of(Form::Packed, 5), (5, 1, 5, 1));
    }

    #[test]
    fn a_thread_limit_is_met_exactly_where_the_region_can_tell() {
        let wishes = Wishes { teams: Some(7), most_threads: Some(200), ..Wishes::default() };
        assert_eq!(shape(Form::Teams, DeviceKind::Cpu, |_| {}, wishes), (7, 7, 16, 1));
        assert_eq!(
            shape(Form::Teams, DeviceKind::Cpu, |it| it.wanted_threads = Some(1), wishes),
            (7, 7, 200, 1)
        );
        assert_eq!(
            shape(Form::Teams, DeviceKind::Gpu, |it| it.shared_per_thread = 64, wishes),
            (7, 7, 64, 1)
        );
        assert_eq!(
            shape(Form::Teams, DeviceKind::Gpu, |it| it.waits = true, wishes),
            (7, 7, 32, 32)
        );
    }

    #[test]
    fn large_records_make_fewer_teams() {
        let wishes = Wishes { trips: Some(1 << 30), ..Wishes::default() };
        assert_eq!(
            shape(Form::OneLoop, DeviceKind::Gpu, |it| it.memory_per_thread = 1 << 19, wishes),
            (4, 4, 128, 1)
        );
    }
}
