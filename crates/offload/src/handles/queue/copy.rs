//! Copies between buffers, on one device or two.

use offload_core::sync::Mutex;
use offload_core::{Error, ErrorKind, Result};
use offload_kernel::Element;

use super::{Caller, Queue};
use crate::device::context::Context;
use crate::handles::buffer::{View, ViewMut};
use crate::memory::allocation::{Use, check_aliases};
use crate::memory::staging;
use crate::support::trace::operation;

/// Idle queues for the other device's half of a copy that goes through the host.
static SPARE_QUEUES: Mutex<Vec<Queue>> = Mutex::new(Vec::new());

impl Queue {
    /// Copies elements to a buffer of the same length. One of the two may be on any other device.
    ///
    /// This does not wait, within a device or between [peers](crate::Features::peer_copies). Any
    /// other copy goes through the host, and is complete when this returns.
    pub fn copy<'a, T: Element>(
        &self,
        to: impl Into<ViewMut<'a, T>>,
        from: impl Into<View<'a, T>>,
    ) -> Result<()> {
        let (to, from) = (to.into(), from.into());
        let (lengths, to, from) = ((to.len(), from.len()), to.writing(), from.reading());
        operation!("copy", [queue = self, to = to, from = from], || {
            check_lengths(lengths.0, lengths.1)?;
            self.copy_bytes(to, from)
                .map_err(|error| error.context(format_args!("copying {} bytes", to.bytes())))
        })
    }

    /// The two must be borrowed, and of one size.
    fn copy_bytes(&self, to: Use<'_>, from: Use<'_>) -> Result<()> {
        let uses = [to, from].into_iter();
        check_aliases(uses.clone())?;
        let other = match [to, from].map(|used| used.allocation.context) {
            [own, other] | [other, own] if self.context.is(own) => other,
            [to, _] => return Err(self.context.wrong_device("the destination", to)),
        };
        if !self.context.reaches(other) {
            return self.stage(other, to, from);
        }
        if !self.context.is(other) {
            self.context.connect(other)?;
        }
        // SAFETY: this device reaches both, which are borrowed, of one size and do not overlap.
        unsafe { self.submit(uses, |queue| queue.copy(to.address(), from.address(), to.bytes())) }
            .map(drop)
    }

    fn stage(&self, other: &'static Context, to: Use<'_>, from: Use<'_>) -> Result<()> {
        let spare = SPARE_QUEUES.lock().extract_if(.., |queue| queue.context.is(other)).next();
        let theirs = spare.map_or_else(|| other.device.queue(), Ok)?;
        let is_ours = self.context.is(from.allocation.context);
        let (reader, writer) = if is_ours { (self, &theirs) } else { (&theirs, self) };
        staging::in_pieces(to.bytes(), |piece, stage| {
            let (to, from) = (to.part(piece.clone()), from.part(piece));
            // SAFETY: the stage has room for the piece, and each copy is waited for.
            unsafe {
                reader.timeline.wait(reader.start_download(stage, from, Caller::Waits)?)?;
                writer.timeline.wait(writer.start_upload(to, stage, Caller::Waits)?)
            }
        })?;
        SPARE_QUEUES.lock().push(theirs);
        Ok(())
    }
}

pub(crate) fn check_lengths(to: usize, from: usize) -> Result<()> {
    if to == from {
        return Ok(());
    }
    let message = format!("cannot copy {from} elements to a place for {to}");
    Err(Error::new(ErrorKind::InvalidArgument, message))
}
