//! The backends' safe methods never hand a driver what may be another driver's.

use offload_core::{ErrorKind, Result};
use offload_stand_in::Driver;

#[test]
fn another_platforms_device_and_timestamp_are_refused() {
    Driver::each(&Driver::LATEST, |driver| {
        let open = |ordinal: usize| -> Result<_> {
            let platform = crate::platform(driver)?;
            let device = platform.open(&platform.devices()?[ordinal])?;
            let queue = device.queue()?;
            let (submission, time) = queue.timestamp()?;
            queue.wait(submission)?;
            Ok((time, device))
        };
        let [(now, ours), (then, _), (_, theirs)] = [0, 0, 1].map(|at| open(at).unwrap());
        assert_eq!(now.since(&*then).unwrap_err().kind(), ErrorKind::InvalidArgument);
        assert_eq!(ours.connect(&*theirs).unwrap_err().kind(), ErrorKind::InvalidArgument);
    });
}
