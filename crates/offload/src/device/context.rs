//! A started device: what its queues, buffers and kernels share. It lasts as long as the process.

use std::ptr;
use std::sync::Arc;

use offload_core::sync::{Mutex, rank};
use offload_core::{DeviceInfo, Error, ErrorKind, Result};

use crate::device::Device;
use crate::ordering::panics::Registry;
use crate::ordering::timeline::{OnDevice, Timeline};
use crate::pool::Pool;
use crate::profile::DeviceProfile;

pub(crate) struct Context {
    pub(crate) device: Device,
    pub(crate) info: DeviceInfo,
    pub(crate) backend: Arc<dyn offload_core::Device>,
    /// Fills new buffers, so that an upload does not wait for a queue's earlier work.
    pub(crate) uploads: Box<dyn offload_core::Queue>,
    pub(crate) pool: Pool,
    pub(crate) kernels: &'static Registry,
    profile: Option<&'static DeviceProfile>,
    connected: Mutex<Vec<Device>, { rank::SETUP }>,
}

impl Context {
    pub(crate) fn start(
        device: Device,
        backend: Box<dyn offload_core::Device>,
    ) -> Result<&'static Self> {
        let (backend, info) =
            (Arc::<dyn offload_core::Device>::from(backend), device.info().clone());
        let (mut uploads, kernels) = (backend.queue()?, &*Box::leak(Box::default()));
        let profile = DeviceProfile::start(&info, kernels, &*uploads);
        if let Some(profile) = profile {
            uploads = profile.wrap("uploads".into(), uploads);
        }
        Ok(Box::leak(Box::new(Self {
            pool: Pool::new(backend.clone(), &info),
            connected: Mutex::default(),
            uploads,
            kernels,
            profile,
            backend,
            device,
            info,
        })))
    }

    /// Numbers the work of one of the backend's queues, and times it if there is a profile.
    pub(crate) fn timeline(
        &'static self,
        mut queue: Box<dyn offload_core::Queue>,
    ) -> Arc<Timeline> {
        let id = Timeline::next_id();
        if let Some(profile) = self.profile {
            queue = profile.wrap(format!("queue {id}"), queue);
        }
        Timeline::new(id, self, queue)
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }

    /// Whether this device's queues can follow those of `other`, and copy its memory.
    pub(crate) fn reaches(&self, other: &Self) -> bool {
        let both_copy = self.info.features.peer_copies && other.info.features.peer_copies;
        self.is(other) || (both_copy && self.device.shares_platform(&other.device))
    }

    /// Prepares for copies with a device that this one [reaches](Self::reaches).
    pub(crate) fn connect(&self, peer: &Self) -> Result<()> {
        let mut connected = self.connected.lock();
        if self.info.ordinal != peer.info.ordinal && !connected.contains(&peer.device) {
            self.backend.connect(&*peer.backend)?;
            connected.push(peer.device.clone());
        }
        Ok(())
    }

    /// Checks that a `handle` made by `owner` may be used on this device.
    #[inline]
    pub(crate) fn check_owns(&self, handle: &str, owner: &Self) -> Result<()> {
        if self.is(owner) { Ok(()) } else { Err(self.wrong_device(handle, owner)) }
    }

    #[cold]
    pub(crate) fn wrong_device(&self, handle: &str, owner: &Self) -> Error {
        let (theirs, ours) = (owner.info.id(), self.info.id());
        let another = if theirs == ours { "another context of " } else { "" };
        let message = format!("{handle} belongs to {another}{theirs}, not to {ours}");
        Error::new(ErrorKind::WrongDevice, message)
    }
}

impl OnDevice for Context {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn kernels(&self) -> &Registry {
        self.kernels
    }

    fn note_progress(&self) {
        self.pool.collect();
    }
}
