//! Copies between buffers, on one device or two.

use bytemuck::Pod;

use super::{Caller, Queue, room_for};
use crate::allocation::{Use, check_aliases};
use crate::context::Context;
use crate::history::Span;
use crate::trace::operation;
use crate::{Error, ErrorKind, Result, View, ViewMut};

/// How much of a copy between platforms is in the host's memory at once.
pub(crate) const STAGE_BYTES: usize = 16 << 20;

impl Queue {
    /// Copies elements to a buffer of the same length. One of the two may be on any other device.
    ///
    /// This does not wait, within a device or between [peers](crate::Features::peer_copies). Any
    /// other copy goes through the host, and is complete when this returns.
    pub fn copy<'a, T: Pod>(
        &self,
        to: impl Into<ViewMut<'a, T>>,
        from: impl Into<View<'a, T>>,
    ) -> Result<()> {
        let (to, from) = (to.into(), from.into());
        let (lengths, to, from) = ((to.len(), from.len()), to.writing(), from.reading());
        operation!("copy", queue = self, to = to, from = from; || {
            check_lengths(lengths.0, lengths.1)?;
            self.copy_bytes(to, from).map_err(|error| error.context(format_args!("copying {} bytes", to.bytes())))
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
        let spare = other.bridges.lock().pop();
        let bridge = spare.map_or_else(|| other.device.queue(), Ok)?;
        let (reader, writer) = if self.context.is(from.allocation.context) {
            (self, &bridge)
        } else {
            (&bridge, self)
        };
        let mut stage = room_for::<u8>(to.bytes().min(STAGE_BYTES))?;
        for start in (0..to.bytes()).step_by(STAGE_BYTES) {
            let [to, from] = [to, from].map(|Use { allocation, span }| {
                let start = span.start + start;
                Use {
                    allocation,
                    span: Span { start, end: span.end.min(start + STAGE_BYTES), ..span },
                }
            });
            // SAFETY: the stage has room for the piece, and each copy is waited for.
            unsafe {
                reader.timeline.wait(reader.start_download(
                    stage.as_mut_ptr(),
                    from,
                    Caller::Waits,
                )?)?;
                writer.timeline.wait(writer.start_upload(to, stage.as_ptr(), Caller::Waits)?)?;
            }
        }
        other.bridges.lock().push(bridge);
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
