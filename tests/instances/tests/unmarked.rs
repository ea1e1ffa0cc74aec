//! A crate with no kernel and no marker has the library's own instances, and no others.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use offload::{ErrorKind, Result};
use offload_instance_tests::{SCALE, halves, mapped, scaled, springs, thirds, times};
use offload_test_support::start;

#[test]
fn the_librarys_own_instances_need_nothing() -> Result<()> {
    let (_, queue) = start();
    assert_eq!(springs(&queue, &[1.0, 4.0])?, [-2.0, -8.0]);
    assert_eq!(times(&queue, 3.0, &[1.0, 4.0])?, [3.0, 12.0]);
    assert_eq!(halves(&queue, &[1.0, 4.0])?, [0.5, 2.0]);
    let Poll::Ready(result) =
        pin!(thirds(&queue, &[6.0])).poll(&mut Context::from_waker(Waker::noop()))
    else {
        panic!("it awaits nothing");
    };
    assert_eq!(result?, [2.0]);
    Ok(())
}

#[test]
fn they_share_its_globals() -> Result<()> {
    let (device, queue) = start();
    queue.fill(&mut device.global(&SCALE)?, 5.0)?;
    assert_eq!(scaled(&queue, &[2.0])?, [10.0]);
    Ok(())
}

#[test]
fn any_other_is_an_error_that_says_what_to_add() {
    let error = mapped(&start().1, &[1.0], |x| x / 2.0).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
    let message = error.to_string();
    assert!(
        message.contains("offload_instance_tests::map<f32, unmarked::")
            && message.contains("`offload::kernels!();`"),
        "{message}"
    );
}
