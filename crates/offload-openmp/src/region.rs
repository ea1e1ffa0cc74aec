//! Running a target region.
#![allow(unsafe_code)]

use std::sync::Once;

use anyhow::{Context, Result, ensure};
use offload::unmanaged::{self, Memory};
use offload::{Grid, Kernel, MemoryKind, Untyped};
use offload_bindings::Device;
use offload_core::abi::MAX_ALIGN;
use offload_core::abi::openmp::{self, Launch};
use offload_core::image::{KernelInfo, KernelTable, Log};

use crate::ending;
use crate::failure::{flush_c_streams, trace};
use crate::items::{Item, Items, kind};
use crate::mapping::{self, Mappings, POINTER_BYTES, Way};
use crate::shape::{Room, Shape, Wishes};
use crate::target::{self, Target, lock};

const LAUNCH_WORDS: usize = size_of::<Launch>() / 8;

/// A region's kernel on one device.
pub(crate) struct Region {
    kernel: Kernel<Untyped>,
    description: openmp::Region,
    room: Room,
    /// How many it has after the [`Launch`].
    parameters: usize,
    prints: bool,
    first_run: Once,
}

/// What a launch lends its blocks.
#[derive(Default)]
pub(crate) struct Scratch {
    memory: Option<(Memory, usize)>,
    tickets: Option<(Memory, usize)>,
}

impl Region {
    pub(crate) fn new(kernel: Kernel<Untyped>, info: &KernelInfo, table: &KernelTable) -> Self {
        let description = info.region.clone().unwrap_or_default();
        let (device, attributes) = (kernel.device().info(), kernel.attributes());
        let lanes = info.vectorisation.iter().filter(|_| device.features.host_memory);
        // The host runs the best code that it can, which need not be for its own instruction set.
        let lanes =
            lanes.filter(|it| it.arch <= device.arch).max_by_key(|it| &it.arch).map(|it| it.lanes);
        let free_shared_bytes = device.limits.shared_bytes.saturating_sub(attributes.shared_bytes);
        Self {
            room: Room::new(
                &description,
                device,
                lanes,
                attributes.max_block_threads,
                free_shared_bytes,
            ),
            description,
            parameters: info.params.len().saturating_sub(1),
            prints: info.globals.iter().any(|&index| table.globals[index].name == Log::NAME),
            first_run: Once::new(),
            kernel,
        }
    }

    /// Maps the items, runs the kernel, and maps them back.
    #[inline]
    pub(crate) fn run(&self, target: &Target, items: &Items, wishes: Wishes) -> Result<()> {
        let mut words = Vec::new();
        let (mut privates, all) = (Privates::default(), items.all());
        if !all.is_empty() {
            words.reserve_exact(LAUNCH_WORDS + self.parameters);
            words.resize(LAUNCH_WORDS, 0);
            let mut mappings = target.mappings();
            mappings.enter(all, true)?;
            for item in items.listed.iter().filter(|item| item.is(kind::PARAMETER)) {
                words.push(match () {
                    () if item.is(kind::LITERAL) => item.base,
                    () if item.is(kind::PRIVATE) => {
                        privates.add(item, all, &mut mappings, words.len())
                    }
                    () => mappings.origin_on_device(item),
                });
            }
        }
        let given = words.len().saturating_sub(LAUNCH_WORDS);
        ensure!(
            given == self.parameters,
            "the region has {given} arguments, and its kernel takes {}",
            self.parameters
        );
        let _privates = privates.upload(target.device, &mut words)?;

        let mut only_launch = [0; LAUNCH_WORDS];
        self.launch(target, if words.is_empty() { &mut only_launch } else { &mut words }, wishes)?;
        if all.iter().any(|item| mapping::is_counted(item, true)) {
            target.mappings().leave(all, true)?;
        }
        Ok(())
    }

    /// `words` are its arguments, after room for the [`Launch`].
    #[inline]
    fn launch(&self, target: &Target, words: &mut [usize], wishes: Wishes) -> Result<()> {
        let (region, device) = (&self.description, target.device);
        let shape @ Shape { teams, blocks, lanes, spacing, .. } = self.room.shape(region, wishes);
        trace(format_args!("run `{}` on {device:?}: {shape:?}", self.kernel.name()));
        let mut launch = Launch::default();
        (launch.teams, launch.thread_limit, launch.spacing) = (teams, shape.thread_limit, spacing);
        (launch.device, launch.devices) = (target.number as i32, target::started().len() as i32);
        (launch.block_stride, launch.thread_records) =
            (shape.block_stride, region.memory_per_block);

        let mut scratch =
            (shape.block_stride > 0).then(|| lock(&target.scratch).pop().unwrap_or_default());
        if let Some(Scratch { memory, tickets }) = &mut scratch {
            let bytes = (shape.block_stride as usize).saturating_mul(blocks as usize);
            let context = || format!("the variables of {teams} teams have no room");
            launch.memory = reserve(device, memory, bytes, false).with_context(context)?;
            if region.reduces_teams {
                launch.tickets =
                    reserve(device, tickets, 4 * blocks as usize, true).with_context(context)?;
            }
        }
        if self.prints {
            flush_c_streams();
        }
        let grid = Grid::new(blocks as usize, (lanes * spacing) as usize)
            .dynamic_shared_bytes((region.shared_per_thread * lanes) as usize);
        // SAFETY: the words start with room for a `Launch`, which is aligned as they are. The rest are the kernel's own
        // parameters, and what it does with those is the program's affair.
        unsafe {
            words.as_mut_ptr().cast::<Launch>().write(launch);
            let (start, bytes) = (words.as_ptr().cast(), size_of_val(words));
            device.run_now(|queue| queue.launch_raw(&self.kernel, grid, start, bytes, []))?;
        }
        self.first_run.call_once(|| ending::come_before_driver(target));
        if let Some(scratch) = scratch {
            lock(&target.scratch).push(scratch);
        }
        Ok(())
    }
}

/// Gives the address of at least `bytes`, which are kept in `place`.
fn reserve(
    device: &Device,
    place: &mut Option<(Memory, usize)>,
    bytes: usize,
    is_zeroed: bool,
) -> Result<u64> {
    if let Some((memory, _)) = place.as_ref().filter(|(_, has)| *has >= bytes) {
        return Ok(memory.as_ptr().expose_provenance() as u64);
    }
    *place = None;
    let memory = Memory::new(device.runtime(), MemoryKind::Device, bytes)?;
    if is_zeroed {
        // SAFETY: the memory is new, and has that size.
        device.run_now(|queue| unsafe { unmanaged::fill(queue, memory.as_ptr(), &[0], bytes) })?;
    }
    Ok(place.insert((memory, bytes)).0.as_ptr().expose_provenance() as u64)
}

/// The `firstprivate` variables that do not fit in a parameter, as one allocation.
#[derive(Default)]
struct Privates {
    bytes: Vec<u8>,
    /// The arguments that are offsets in it.
    arguments: Vec<usize>,
}

impl Privates {
    /// Gives the offset that stands for an item, which is to be the argument with this index.
    fn add(
        &mut self,
        item: &Item,
        all: &[Item],
        mappings: &mut Mappings,
        argument: usize,
    ) -> usize {
        // One that is attached is a pointer or a descriptor.
        let start = if item.is(kind::ATTACH) { item.base } else { item.start };
        let align = 1 << (start | MAX_ALIGN).trailing_zeros();
        let offset = self.bytes.len().next_multiple_of(align);
        self.bytes.resize(offset, 0);
        if item.is(kind::TO | kind::ATTACH) {
            // SAFETY: these are the item's bytes.
            self.bytes.extend(unsafe { mapping::read(start..start + item.bytes) });
        }
        self.bytes.resize(offset + item.bytes.max(1), 0);
        for pointer in all.iter().filter(|it| it.is(kind::POINTEE | kind::ATTACH)) {
            let at = pointer.base.checked_sub(start).filter(|at| at + POINTER_BYTES <= item.bytes);
            if let Some(at) = at {
                let value = mappings.origin_on_device(pointer).to_ne_bytes();
                self.bytes[offset + at..][..POINTER_BYTES].copy_from_slice(&value);
            }
        }
        self.arguments.push(argument);
        offset.wrapping_add(item.base.wrapping_sub(start))
    }

    /// Turns the offsets among `words` into addresses in the memory that it gives.
    #[inline]
    fn upload(self, device: &Device, words: &mut [usize]) -> Result<Option<Memory>> {
        if self.arguments.is_empty() {
            return Ok(None);
        }
        let memory = Memory::new(device.runtime(), MemoryKind::Device, self.bytes.len());
        let memory = memory.context("the firstprivate variables have no room")?;
        let start = memory.as_ptr().expose_provenance();
        let copy = (start, self.bytes.as_ptr().expose_provenance(), self.bytes.len());
        // SAFETY: the memory is new, and has that size.
        unsafe { mapping::transfer(device, Way::ToDevice, [copy].into_iter()) }?;
        self.arguments.into_iter().for_each(|at| words[at] = words[at].wrapping_add(start));
        Ok(Some(memory))
    }
}
