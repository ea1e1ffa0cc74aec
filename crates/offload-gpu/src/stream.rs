//! Streams and events, each destroyed when it is dropped.
#![allow(unsafe_code)]

use std::sync::Arc;

use offload_core::Result;
use offload_sys as sys;

use crate::call;
use crate::session::Session;

pub(crate) struct Stream {
    pub(crate) handle: sys::Stream,
    pub(crate) session: Arc<Session>,
}

impl Stream {
    pub(crate) fn new(session: &Arc<Session>) -> Result<Self> {
        let mut handle = sys::Stream::default();
        // SAFETY: the pointer is valid for writes.
        session.enter(|driver| unsafe {
            call!(driver, driver.api.stream_create(&mut handle, sys::STREAM_NON_BLOCKING))
        })?;
        Ok(Self { handle, session: session.clone() })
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
            .enter(|driver| unsafe { call!(driver, driver.api.stream_synchronize(self.handle)) })
    }

    /// An event that is reached when the work submitted so far is complete.
    pub(crate) fn mark(&self) -> Result<Event> {
        self.session.enter(|driver| {
            let (api, mut handle) = (&driver.api, sys::Event::default());
            // SAFETY: the pointer is valid for writes.
            unsafe { call!(driver, api.event_create(&mut handle, sys::EVENT_DISABLE_TIMING)) }?;
            let event = Event { handle, session: self.session.clone() };
            // SAFETY: the event and the stream are live, and belong to the same device.
            unsafe { call!(driver, api.event_record(handle, self.handle)) }?;
            Ok(event)
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is live, and is not used again.
        self.session
            .destroy(|driver| unsafe { call!(driver, driver.api.stream_destroy(self.handle)) });
    }
}

pub(crate) struct Event {
    pub(crate) handle: sys::Event,
    session: Arc<Session>,
}

impl Event {
    pub(crate) fn is_reached(&self) -> Result<bool> {
        self.session.enter(|driver| {
            let query = driver.api.event_query;
            // SAFETY: the event is live.
            driver.is_ready(query.name, unsafe { (query.call)(self.handle) })
        })
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is not used again. Both drivers keep one that is not yet reached.
        self.session
            .destroy(|driver| unsafe { call!(driver, driver.api.event_destroy(self.handle)) });
    }
}
