//! What the host's OpenMP library knows. It reads the standard's environment variables, and the program can change them there.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::LazyLock;

use libloading::os::unix::Library;

use crate::abi::array;

type Query = unsafe extern "C" fn() -> c_int;

/// What an `omp_depend_t` points to.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Dependence([usize; 3]);

type Wait =
    unsafe extern "C" fn(*const c_void, i32, i32, *const Dependence, i32, *const Dependence);

/// A program that has not linked libomp has none of them.
struct Functions {
    default_device: Option<Query>,
    teams: Option<Query>,
    teams_thread_limit: Option<Query>,
    thread_limit: Option<Query>,
    level: Option<Query>,
    own_number: Option<unsafe extern "C" fn(*const c_void) -> i32>,
    wait: Option<Wait>,
    wait_for_all: Option<unsafe extern "C" fn(*const c_void, i32) -> i32>,
}

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    // A library that the program opened itself may have the only reference to libomp, out of the global scope.
    // SAFETY: it is loaded already, or else this fails. The types are those of its headers, and it is never closed.
    unsafe {
        let flags = libc::RTLD_NOW | libc::RTLD_NOLOAD;
        let library = Library::open(Some("libomp.so.5"), flags)
            .or_else(|_| Library::open(Some("libomp.so"), flags));
        let library = Box::leak(Box::new(library.unwrap_or_else(|_| Library::this())));
        let query = |name: &str| library.get(name).ok().map(|symbol| *symbol);
        Functions {
            default_device: query("omp_get_default_device"),
            teams: query("omp_get_max_teams"),
            teams_thread_limit: query("omp_get_teams_thread_limit"),
            thread_limit: query("omp_get_thread_limit"),
            level: query("omp_get_level"),
            own_number: library.get("__kmpc_global_thread_num").ok().map(|symbol| *symbol),
            wait: library.get("__kmpc_omp_wait_deps").ok().map(|symbol| *symbol),
            wait_for_all: library.get("__kmpc_omp_taskwait").ok().map(|symbol| *symbol),
        }
    }
});

fn ask(query: Option<Query>) -> i32 {
    // SAFETY: any thread may call these.
    query.map_or(0, |query| unsafe { query() })
}

fn positive(query: Option<Query>) -> Option<u32> {
    u32::try_from(ask(query)).ok().filter(|&number| number > 0)
}

pub(crate) fn default_device() -> i32 {
    ask(FUNCTIONS.default_device)
}

/// The most teams of a construct with no `num_teams`.
pub(crate) fn most_teams() -> Option<u32> {
    positive(FUNCTIONS.teams)
}

/// The most threads of a team with no `thread_limit`.
pub(crate) fn most_team_threads() -> Option<u32> {
    positive(FUNCTIONS.teams_thread_limit)
}

/// The most threads of any team.
pub(crate) fn most_threads() -> Option<u32> {
    positive(FUNCTIONS.thread_limit).filter(|&limit| limit != i32::MAX as u32)
}

/// Whether this is the program's first thread, outside any parallel region.
pub(crate) fn is_initial_task() -> bool {
    // SAFETY: these have no preconditions.
    unsafe { libc::gettid() == libc::getpid() && ask(FUNCTIONS.level) == 0 }
}

/// Waits for the tasks that this one has started, such as its `nowait` regions.
pub(crate) fn wait_for_children() {
    if let (Some(own_number), Some(wait)) = (FUNCTIONS.own_number, FUNCTIONS.wait_for_all) {
        // SAFETY: libomp needs no place in the source.
        unsafe { wait(ptr::null(), own_number(ptr::null())) };
    }
}

/// Waits for the tasks that these depend objects name.
///
/// # Safety
///
/// `objects` must be null, or have `count` objects that are initialised.
pub(crate) unsafe fn wait_for(objects: *const *const Dependence, count: i32) {
    // SAFETY: the caller's promise. libomp needs no place in the source.
    unsafe {
        let all = Vec::from_iter(array(objects, count.max(0) as usize).iter().map(|&it| *it));
        if let (false, Some(own_number), Some(wait)) =
            (all.is_empty(), FUNCTIONS.own_number, FUNCTIONS.wait)
        {
            wait(ptr::null(), own_number(ptr::null()), count, all.as_ptr(), 0, ptr::null());
        }
    }
}
