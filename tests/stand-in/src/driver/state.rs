//! All that the driver knows, and the checks that every call makes.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_int;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock};

use super::graphs::Graph;
use super::kernels::Function;
use super::memory::Block;
use super::modules::Module;
use super::schedule::{self, HARDWARE_QUEUES, Position, Stream};
use super::streams::Event;
use super::{Handle, ILLEGAL_ADDRESS, Outcome, violation};
use crate::{Api, Temper};

thread_local! {
    /// The name of the call that this thread is in.
    pub(super) static CALL: Cell<&'static str> = const { Cell::new("queued work") };
    pub(super) static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
    /// The device whose context is current. Under HIP, `None` means device 0.
    pub(super) static CURRENT: Cell<Option<usize>> = const { Cell::new(None) };
}

pub(super) static SETTINGS: OnceLock<Settings> = OnceLock::new();
static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub(super) api: Api,
    pub(super) version: (u32, u32),
    pub(super) temper: Temper,
}

pub(super) fn settings() -> Settings {
    *SETTINGS.get().expect("the library's constructor has run")
}

pub(super) fn is_cuda() -> bool {
    settings().api == Api::Cuda
}

pub(super) fn blocks() -> bool {
    settings().temper == Temper::Blocking
}

pub(super) type Guard = MutexGuard<'static, State>;

pub(super) fn lock() -> Guard {
    STATE.lock().expect("a panic in the driver ends the process")
}

#[derive(Default)]
pub(super) struct State {
    pub(super) is_initialised: bool,
    last_handle: Handle,
    pub(super) devices: [Device; 2],
    /// By address.
    pub(super) memory: BTreeMap<usize, Arc<Block>>,
    pub(super) streams: BTreeMap<Handle, Stream>,
    pub(super) events: BTreeMap<Handle, Event>,
    pub(super) modules: BTreeMap<Handle, Arc<Module>>,
    pub(super) functions: BTreeMap<Handle, Function>,
    pub(super) graphs: BTreeMap<Handle, Graph>,
    /// The names of the calls since a test asked for them.
    pub(super) log: Option<Vec<&'static str>>,
    /// The index in the log of a call that is to fail, and its status.
    pub(super) failure: Option<(usize, c_int)>,
    /// A call that does nothing, as if its caller had left it out.
    pub(super) ignored: Option<String>,
    /// Whether the next launch is to run until a test lets it end.
    pub(super) stalls_next_launch: bool,
    /// The bytes of all downloads.
    pub(super) downloaded: usize,
}

#[derive(Default)]
pub(super) struct Device {
    pub(super) references: usize,
    pub(super) fault: Option<c_int>,
    pub(super) peers: BTreeSet<usize>,
    pub(super) is_in_callback: bool,
    /// Whether a call holds the lock of CUDA's context, which all other calls need.
    pub(super) is_locked: bool,
    /// The limit on each thread's stack, once it has been set.
    pub(super) stack_bytes: Option<usize>,
    pub(super) streams_made: usize,
    /// The end of the latest callback in each of HIP's hardware queues.
    pub(super) last_callbacks: [Position; HARDWARE_QUEUES],
}

impl State {
    pub(super) fn new_handle(&mut self) -> Handle {
        self.last_handle += 16;
        (1 << 40) + self.last_handle
    }

    /// The current device, even if it has failed.
    pub(super) fn current_even_if_lost(&self) -> usize {
        match CURRENT.get() {
            Some(device) if !is_cuda() || self.devices[device].references > 0 => device,
            None if !is_cuda() => 0,
            Some(_) => violation!("the current context has been released"),
            None => violation!("no context is current"),
        }
    }

    pub(super) fn current(&self) -> Outcome<usize> {
        let device = self.current_even_if_lost();
        self.devices[device].fault.map_or(Ok(device), Err)
    }

    /// Checks that the device that made something is the current one.
    pub(super) fn check_owner(&self, what: &str, owner: usize) {
        let current = self.current_even_if_lost();
        if current != owner {
            violation!("the {what} belongs to device {owner}, and device {current} is current");
        }
    }

    /// What has been made on a device, or on any, and not destroyed.
    pub(super) fn live(&self, on: Option<usize>) -> Vec<&'static str> {
        let memory = self.memory.values().filter(|block| !block.is_variable());
        let streams = self.streams.values().filter(|stream| !stream.is_destroyed);
        (memory.map(|block| ("memory", block.device)))
            .chain(streams.map(|stream| ("stream", stream.device)))
            .chain(self.events.values().map(|event| ("event", event.device)))
            .chain(self.modules.values().map(|module| ("module", module.device)))
            .chain(self.graphs.values().map(|graph| ("graph", graph.device)))
            .filter(|&(_, device)| on.is_none_or(|on| on == device))
            .map(|(what, _)| what)
            .collect()
    }
}

pub(super) fn find<'a, T>(table: &'a BTreeMap<Handle, T>, what: &str, handle: Handle) -> &'a T {
    table.get(&handle).unwrap_or_else(|| violation!("{handle:#x} is not a live {what}"))
}

/// What a call needs, and what it does when it is made to fail.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// It may come before initialisation.
    Early,
    Plain,
    /// It does its work even so, as when a driver reports the failure of earlier work.
    Release,
}

/// Makes the checks that all calls share, and then runs `body`.
pub(super) fn enter(name: &'static str, kind: Kind, body: impl FnOnce() -> Outcome) -> c_int {
    CALL.set(name);
    if IN_CALLBACK.get() {
        violation!("a callback may not call the driver");
    }
    let is_locked_out = |state: &State| CURRENT.get().is_some_and(|at| state.devices[at].is_locked);
    let mut state = schedule::sleep_while(lock(), is_locked_out);
    if kind != Kind::Early && !state.is_initialised {
        violation!("the driver is not initialised");
    }
    if state.ignored.as_deref() == Some(name) {
        return 0;
    }
    let index = state.log.as_mut().map(|log| (log.push(name), log.len() - 1).1);
    let failure = state.failure.filter(|&(at, _)| Some(at) == index).map(|(_, status)| status);
    if failure == Some(ILLEGAL_ADDRESS) {
        schedule::fault(&mut state, CURRENT.get().unwrap_or(0), ILLEGAL_ADDRESS);
    }
    drop(state);
    match failure {
        Some(status) if kind == Kind::Release => body().err().unwrap_or(status),
        Some(status) => status,
        None => body().err().unwrap_or(0),
    }
}
