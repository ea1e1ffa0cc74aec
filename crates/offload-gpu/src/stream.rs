//! Streams and events, each destroyed when it is dropped.
#![allow(unsafe_code)]

use std::any::Any;
use std::ffi::c_uint;
use std::sync::Arc;
use std::time::Duration;

use offload_core::{Result, Timestamp};
use offload_sys as sys;

use crate::call;
use crate::session::Session;

pub(crate) struct Stream {
    pub(crate) handle: sys::Stream,
    pub(crate) session: Arc<Session>,
    is_owned: bool,
}

impl Stream {
    pub(crate) fn new(session: &Arc<Session>) -> Result<Self> {
        let mut handle = sys::Stream::default();
        // SAFETY: the pointer is valid for writes.
        session.enter(|driver| unsafe {
            call!(driver, driver.api.stream_create(&mut handle, sys::STREAM_NON_BLOCKING))
        })?;
        Ok(Self { handle, session: session.clone(), is_owned: true })
    }

    /// # Safety
    ///
    /// `handle` must be a stream of the session's device, and outlive the result.
    pub(crate) unsafe fn borrowed(session: &Arc<Session>, handle: sys::Stream) -> Self {
        Self { handle, session: session.clone(), is_owned: false }
    }

    pub(crate) fn is_idle(&self) -> Result<bool> {
        self.session.enter(|driver| {
            let query = driver.api.stream_query;
            // SAFETY: the stream is live.
            driver.is_ready(query.name, unsafe { (query.call)(self.handle) })
        })
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is live.
        self.session
            .wait(|driver| unsafe { call!(driver, driver.api.stream_synchronize(self.handle)) })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !self.is_owned {
            return;
        }
        // SAFETY: the stream is live, and is not used again.
        _ = self
            .session
            .destroy(|driver| unsafe { call!(driver, driver.api.stream_destroy(self.handle)) });
    }
}

pub(crate) struct Event {
    pub(crate) handle: sys::Event,
    session: Arc<Session>,
}

impl Event {
    /// A thread that waits for it sleeps, where one that waits for a stream spins.
    pub(crate) fn untimed(session: &Arc<Session>) -> Result<Self> {
        Self::new(session, sys::EVENT_DISABLE_TIMING | sys::EVENT_BLOCKING_SYNC)
    }

    pub(crate) fn timed(session: &Arc<Session>) -> Result<Self> {
        Self::new(session, 0)
    }

    fn new(session: &Arc<Session>, flags: c_uint) -> Result<Self> {
        let mut handle = sys::Event::default();
        // SAFETY: the pointer is valid for writes.
        session.enter(|driver| unsafe {
            call!(driver, driver.api.event_create(&mut handle, flags))
        })?;
        Ok(Self { handle, session: session.clone() })
    }

    /// Puts the event at the end of a stream of its device.
    pub(crate) fn record(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the event and the stream are live.
        self.session.enter(|driver| unsafe {
            call!(driver, driver.api.event_record(self.handle, stream.handle))
        })
    }

    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: the event is live.
        self.session
            .wait(|driver| unsafe { call!(driver, driver.api.event_synchronize(self.handle)) })
    }

    pub(crate) fn is_reached(&self) -> Result<bool> {
        self.session.enter(|driver| {
            let query = driver.api.event_query;
            // SAFETY: the event is live.
            driver.is_ready(query.name, unsafe { (query.call)(self.handle) })
        })
    }
}

impl Timestamp for Event {
    fn since(&self, earlier: &dyn Timestamp) -> Result<Duration> {
        let earlier: &Self = (earlier as &dyn Any).downcast_ref().expect("a GPU timestamp");
        self.session.check_shares_driver(&earlier.session)?;
        let mut milliseconds = 0.0;
        // SAFETY: the events are live, and the pointer is valid for writes.
        self.session.enter(|driver| unsafe {
            call!(driver, driver.api.event_elapsed(&mut milliseconds, earlier.handle, self.handle))
        })?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is not used again. Both drivers keep one that is not yet reached.
        _ = self
            .session
            .destroy(|driver| unsafe { call!(driver, driver.api.event_destroy(self.handle)) });
    }
}
