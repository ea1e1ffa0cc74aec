//! What a compiler calls. Each function is safe to call as clang 22 and flang 22 do.
//!
//! A construct with `nowait` is already in a task of libomp's, which has waited for its dependences. So all of these wait.
#![allow(unsafe_code)]

use std::ffi::c_void;

use anyhow::{Result, ensure};

use crate::abi::{Descriptor, KernelArguments, Lists, Mapper, Name, Source};
use crate::ending;
use crate::failure::{or_exit, trace};
use crate::items::{Item, Items, kind};
use crate::mapping::Mappings;
use crate::shape::Wishes;
use crate::{libomp, libraries, target};

/// What `__tgt_target_kernel` gives to have the program run its own copy of the region.
const ON_HOST: i32 = -1;

/// The number of teams that a region with no `teams` construct passes.
const NO_TEAMS: i32 = -1;

#[unsafe(no_mangle)]
unsafe extern "C" fn __tgt_register_lib(descriptor: &Descriptor) {
    // SAFETY: a library's constructor passes its own, and has it unregistered before it is unloaded.
    unsafe { libraries::register(descriptor) };
}

#[unsafe(no_mangle)]
extern "C" fn __tgt_unregister_lib(descriptor: *const Descriptor) {
    ending::unload(descriptor.addr());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __tgt_target_kernel(
    source: Source,
    device: i64,
    teams: i32,
    _threads: i32,
    region: *const c_void,
    arguments: &KernelArguments,
) -> i32 {
    or_exit(source, || {
        let Some(target) = target::for_construct(device)? else { return Ok(ON_HOST) };
        let version = arguments.version;
        ensure!(
            version == KernelArguments::VERSION,
            "the region is from another version of the compiler"
        );
        trace(format_args!("{source}target"));
        // SAFETY: they are the construct's.
        let items = unsafe { Items::read(arguments.lists, arguments.count as usize) }?;
        target.region(region.addr())?.run(target, &items, wishes(teams, arguments)).map(|()| 0)
    })
}

#[inline]
fn wishes(teams: i32, arguments: &KernelArguments) -> Wishes {
    let positive = |number: i32| u32::try_from(number).ok().filter(|&number| number > 0);
    let (has_teams, stated) = (teams != NO_TEAMS, positive(arguments.threads[0]));
    let teams = if has_teams { positive(arguments.teams[0]) } else { Some(1) };
    let most_threads = stated.or_else(|| has_teams.then(libomp::most_team_threads).flatten());
    Wishes {
        teams,
        most_teams: teams.is_none().then(libomp::most_teams).flatten(),
        most_threads: [most_threads, libomp::most_threads()].into_iter().flatten().min(),
        trips: Some(arguments.trips).filter(|&trips| trips > 0),
    }
}

/// # Safety
///
/// The lists must be a construct's, with `count` elements.
unsafe fn on_data(
    (source, device, name): (Source, i64, &str),
    lists: Lists,
    count: i32,
    act: impl FnOnce(&mut Mappings, &Items) -> Result<()>,
) {
    or_exit(source, || {
        let Some(target) = target::for_construct(device)? else { return Ok(()) };
        trace(format_args!("{source}{name}"));
        // SAFETY: the caller's promise.
        let items = unsafe { Items::read(lists, count.max(0) as usize) }?;
        let mut mappings = target.mappings();
        act(&mut mappings, &items)?;
        for (at, item) in
            items.listed.iter().enumerate().filter(|(_, item)| item.is(kind::RETURNED))
        {
            // SAFETY: a construct that starts reads its device pointers from there.
            (name == ENTER)
                .then(|| unsafe { lists.bases.add(at).write(mappings.origin_on_device(item)) });
        }
        Ok(())
    });
}

const ENTER: &str = "enter data";

/// Each has a second form for `nowait`, whose further parameters are of no use here.
macro_rules! data_constructs {
    ($($($symbol:ident)* => $name:expr, $act:expr;)*) => {$($(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol(
            source: Source,
            device: i64,
            count: i32,
            bases: *mut usize,
            begins: *const usize,
            sizes: *const i64,
            types: *const u64,
            names: *const Name,
            mappers: *const Option<Mapper>,
        ) {
            let lists = Lists { bases, begins, sizes, types, names, mappers };
            // SAFETY: they are the construct's.
            unsafe { on_data((source, device, $name), lists, count, $act) }
        }
    )*)*};
}

data_constructs! {
    __tgt_target_data_begin_mapper __tgt_target_data_begin_nowait_mapper
        => ENTER, |mappings, items| mappings.enter(items.all(), false);
    __tgt_target_data_end_mapper __tgt_target_data_end_nowait_mapper
        => "exit data", |mappings, items| mappings.leave(items.all(), false);
    __tgt_target_data_update_mapper __tgt_target_data_update_nowait_mapper
        => "update", |mappings, items| mappings.update(items.all());
}

#[unsafe(no_mangle)]
extern "C" fn __tgt_push_mapper_component(
    parts: &mut Vec<Item>,
    base: usize,
    start: usize,
    bytes: i64,
    kind: u64,
    name: Name,
) {
    parts.push(Item::new(base, start, bytes, kind, name));
}

/// A mapper adds this to the number of each member's parent. A member is known here by its address, and 16 bits would
/// not hold the count of a long array's.
#[unsafe(no_mangle)]
extern "C" fn __tgt_mapper_num_components(_parts: *const c_void) -> i64 {
    0
}
