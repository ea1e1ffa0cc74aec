//! Exit, fork and tracing. Each test runs itself again in a child process.

use std::process::{self, Command, Output};
use std::sync::{Mutex, OnceLock};
use std::{env, mem};

use offload::{Buffer, Device, ErrorKind, Grid, Queue, Result};
use offload_runtime_tests::step;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

const CHILD: &str = "OFFLOAD_TEST_CHILD";

/// What the test does in a child with this `OFFLOAD_TRACE`, or `None` in that child.
fn child(test: &str, trace: &str) -> Option<Output> {
    env::var_os(CHILD).is_none().then(|| {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", &format!("process::{test}"), "--test-threads=1"]);
        child.env(CHILD, "1").env("OFFLOAD_TRACE", trace).output().unwrap()
    })
}

#[test]
fn exits_with_work_in_flight_and_handles_in_statics() -> Result<()> {
    static KEPT: OnceLock<(Queue, Buffer<u32>)> = OnceLock::new();
    if let Some(output) = child("exits_with_work_in_flight_and_handles_in_statics", "") {
        assert_eq!(output.status.code(), Some(42), "{output:?}");
        return Ok(());
    }
    let (device, queue) = crate::start();
    let step = device.kernel(step)?;
    let (mut a, mut b) = (queue.zeroed(1 << 22)?, queue.zeroed(1 << 22)?);
    for _ in 0..500 {
        queue.launch(&step, Grid::cover(1 << 22), (1, &a, &mut b))?;
        mem::swap(&mut a, &mut b);
    }
    KEPT.get_or_init(|| (queue, a));
    process::exit(42)
}

#[test]
fn a_forked_child_gets_an_error() -> Result<()> {
    if let Some(output) = child("a_forked_child_gets_an_error", "") {
        assert!(output.status.success(), "{output:?}");
        return Ok(());
    }
    let (_, queue) = crate::start();
    let (release, buffer) = (crate::hold(&queue), queue.zeroed::<u8>(3)?);
    let mut status = 0;
    // SAFETY: the child only allocates, which the C library allows, and exits.
    unsafe {
        let pid = libc::fork();
        if pid == 0 {
            let errors = [queue.sync().err(), queue.download(&buffer).err(), Device::best().err()];
            let says_so = |error: offload::Error| {
                error.kind() == ErrorKind::Forbidden && error.to_string().contains("forked")
            };
            drop((queue, buffer));
            libc::_exit(errors.into_iter().all(|error| error.is_some_and(says_so)).into());
        }
        libc::waitpid(pid, &mut status, 0);
    }
    drop(release);
    assert!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == 1, "{status:#x}");
    assert_eq!(queue.download(&buffer)?, [0; 3]);
    Ok(())
}

fn small_job() -> Result<()> {
    let (device, queue) = crate::start();
    let (step, from, mut to) = (device.kernel(step)?, queue.upload(&[1; 5])?, queue.zeroed(5)?);
    queue.launch(&step, Grid::cover(5), (42, &from, &mut to))?;
    queue.launch(&step, Grid::new(1, 0), (0, &from, &mut to)).unwrap_err();
    queue.download(&to).map(drop)
}

#[test]
fn the_variable_prints_each_call() -> Result<()> {
    let printed =
        |setting| child("the_variable_prints_each_call", setting).map(|output| output.stderr);
    let Some(on) = printed("1") else { return small_job() };
    let on = String::from_utf8(on).unwrap();
    for text in [
        "offload: upload(queue: queue 1 of ",
        "kernel: \"offload_runtime_tests::step\", grid: cover([5, 1, 1]), arguments: (add = 42, from = [u32; 5] at 0x",
        ") -> ok in ",
        ") -> InvalidLaunch \"launching `offload_runtime_tests::step`: cannot run",
    ] {
        assert!(on.contains(text), "{text} is not in:\n{on}");
    }
    assert_eq!([printed("0"), printed("")], [Some(Vec::new()), Some(Vec::new())]);
    Ok(())
}

static SPANS: Mutex<Vec<&str>> = Mutex::new(Vec::new());

struct Names;

impl Subscriber for Names {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "offload"
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        SPANS.lock().unwrap().push(span.metadata().name());
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn each_call_is_a_span() -> Result<()> {
    if let Some(output) = child("each_call_is_a_span", "") {
        assert!(output.status.success(), "{output:?}");
        return Ok(());
    }
    tracing::subscriber::with_default(Names, small_job)?;
    let spans = SPANS.lock().unwrap();
    assert!(spans.contains(&"start") && spans.contains(&"queue"), "{spans:?}");
    assert!(
        spans.ends_with(&["kernel", "upload", "zeroed", "launch", "launch", "download"]),
        "{spans:?}"
    );
    Ok(())
}
