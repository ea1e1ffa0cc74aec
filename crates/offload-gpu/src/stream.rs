//! Streams and events, each destroyed when it is dropped.
#![allow(unsafe_code)]

use std::any::Any;
use std::ffi::c_uint;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use offload_core::{Result, Timestamp};
use offload_sys as sys;

use crate::session::Session;
use crate::{Driver, call};

/// A thread that polls an event does not sleep until it has waited this long.
const SPIN: Duration = Duration::from_micros(200);
/// It then sleeps for this part of the time so far, which bounds how late it is.
const NAP_DIVISOR: u32 = 16;
const LONGEST_NAP: Duration = Duration::from_millis(1);

/// How long to sleep between two polls of something that has taken this long so far.
pub(crate) fn nap_after(waited: Duration) -> Duration {
    LONGEST_NAP.min(waited / NAP_DIVISOR)
}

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

    pub(crate) fn is_owned(&self) -> bool {
        self.is_owned
    }

    /// Holds back later work until an event of any device is reached. This device must be current.
    pub(crate) fn wait_for(&self, driver: &Driver, event: &Event) -> Result<()> {
        // SAFETY: the stream and the event are live.
        unsafe { call!(driver, driver.api.stream_wait_event(self.handle, event.handle, 0)) }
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
    handle: sys::Event,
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

    /// Like [`wait`](Self::wait), but leaves the event free for other threads.
    pub(crate) fn poll_until_reached(&self) -> Result<()> {
        let start = Instant::now();
        self.session.wait(|driver| {
            while !self.query(driver)? {
                match start.elapsed() {
                    waited if waited < SPIN => thread::yield_now(),
                    waited => thread::sleep(nap_after(waited)),
                }
            }
            Ok(())
        })
    }

    pub(crate) fn is_reached(&self) -> Result<bool> {
        self.session.enter(|driver| self.query(driver))
    }

    fn query(&self, driver: &Driver) -> Result<bool> {
        let query = driver.api.event_query;
        // SAFETY: the event is live.
        driver.is_ready(query.name, unsafe { (query.call)(self.handle) })
    }
}

/// A timed event, which a backlog may have too.
pub(crate) struct Time(pub(crate) Arc<Event>);

impl Timestamp for Time {
    fn since(&self, earlier: &dyn Timestamp) -> Result<Duration> {
        let Self(start) = (earlier as &dyn Any).downcast_ref().expect("a GPU timestamp");
        let Self(end) = self;
        end.session.check_shares_driver(&start.session)?;
        let mut milliseconds = 0.0;
        // SAFETY: the events are live, and the pointer is valid for writes.
        end.session.enter(|driver| unsafe {
            call!(driver, driver.api.event_elapsed(&mut milliseconds, start.handle, end.handle))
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
