//! `OFFLOAD_PROFILE`. Each test runs its job in a child process, and reads what that leaves.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::process::{self, Command};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, thread};

use offload::{Access, Buffer, Device, Grid, Program, Queue, Result};
use offload_runtime_tests::{nothing, step};
use serde_json::{Value, json};

const CHILD: &str = "OFFLOAD_TEST_CHILD";
const STEP: &str = "offload_runtime_tests::step";
const NAP: Duration = Duration::from_millis(30);

/// Runs `job` in a child whose variable is `path`, in `folder`, and gives its standard error.
fn run_in(folder: &Path, path: &str, job: fn() -> Result<()>) -> String {
    if env::var_os(CHILD).is_some() {
        job().unwrap();
        process::exit(0);
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
    let output = child.current_dir(folder).env(CHILD, "1").env("OFFLOAD_PROFILE", path).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// Like [`run_in`] a new folder, and also gives the text of the trace.
fn run(job: fn() -> Result<()>) -> (String, String) {
    let folder = new_folder();
    let path = folder.path().join("a \"trace\" é.json");
    fs::write(&path, [b'x'; 100_000]).unwrap();
    let printed = run_in(folder.path(), path.to_str().unwrap(), job);
    (printed, fs::read_to_string(path).unwrap())
}

/// A child's is inside its parent's, since a child drops nothing.
fn new_folder() -> tempfile::TempDir {
    tempfile::tempdir_in(env::var_os(CHILD).map_or(env::temp_dir(), |_| ".".into())).unwrap()
}

#[derive(Debug)]
struct Span {
    name: String,
    /// In nanoseconds.
    start: u64,
    end: u64,
    args: Value,
}

/// Each track's spans by its name, in the order of their ends. They must follow each other or nest.
fn tracks(trace: &str) -> BTreeMap<String, Vec<Span>> {
    let events: Vec<Value> = serde_json::from_str(trace).unwrap();
    let mut tracks = BTreeMap::new();
    for track in events.iter().filter(|event| event["name"] == "thread_name") {
        assert!(events.iter().any(|it| it["name"] == "process_name" && it["pid"] == track["pid"]));
        let is_own = |event: &&Value| event["ph"] == "X" && event["tid"] == track["tid"];
        let spans = Vec::from_iter(events.iter().filter(is_own).map(|event| {
            let [start, length] =
                ["ts", "dur"].map(|key| (1e3 * event[key].as_f64().unwrap()).round() as u64);
            let name = event["name"].as_str().unwrap().into();
            Span { name, start, end: start + length, args: event["args"].clone() }
        }));
        for [a, b] in spans.array_windows() {
            assert!(a.end <= if b.name == "graph replay" { b.end } else { b.start }, "{a:?} {b:?}");
        }
        assert!(tracks.insert(track["args"]["name"].as_str().unwrap().into(), spans).is_none());
    }
    tracks
}

fn names(spans: &[Span]) -> Vec<&str> {
    spans.iter().map(|span| &*span.name).collect()
}

/// The number of calls in the summary's row of that name.
fn calls(printed: &str, name: &str) -> usize {
    let row = printed.lines().find(|line| line.ends_with(name)).expect(printed);
    row.split_whitespace().next().unwrap().parse().unwrap()
}

fn small_job() -> Result<()> {
    let device = Device::best()?;
    let (queue, step) = (device.queue()?, device.kernel(step)?);
    let (from, mut to) = (queue.upload(&[1; 5])?, queue.zeroed(5)?);
    queue.launch(&step, Grid::cover(5), (42, &from, &mut to))?;
    assert_eq!(queue.download(&to)?, [45; 5]);
    Ok(())
}

#[test]
fn each_queue_has_a_track_with_the_times_at_which_its_work_ran() {
    let (printed, trace) = run(|| {
        let device = Device::best()?;
        let (first, second, step) = (device.queue()?, device.queue()?, device.kernel(step)?);
        let (mut a, mut b) = (first.upload(&[1; 300])?, first.zeroed(300)?);
        first.call(|| thread::sleep(NAP))?;
        first.launch(&step, Grid::new(5, 64), (1, &a, &mut b))?;
        second.copy(&mut a, &b)?;
        second.with_raw([Access::read(&a)], |_| ())?;
        assert_eq!(second.download(a.slice(..2)?)?, [4, 4]);
        Ok(())
    });
    let tracks = tracks(&trace);
    let [uploads, first, second] = ["uploads", "queue 1", "queue 2"].map(|name| &tracks[name]);
    assert_eq!(names(uploads), ["upload"]);
    assert_eq!(names(first), ["fill", "host function", STEP]);
    assert_eq!(names(second), ["copy", "with_raw", "download"]);
    assert_eq!(first[2].args, json!({"grid": [5, 1, 1], "block": [64, 1, 1]}));
    assert_eq!([&second[0].args["bytes"], &second[2].args["bytes"]], [1200, 8]);

    // The launch and the copy were submitted at once, and ran after the nap. Clocks round a little.
    let (nap, rounding) = (NAP.as_nanos() as u64, 5000);
    assert!(first[1].end - first[1].start + rounding >= nap, "{first:?}");
    assert!(second[0].start + rounding >= first[2].end, "{first:?} {second:?}");
    assert_eq!([calls(&printed, STEP), calls(&printed, "[copy]")], [1, 1]);
    assert!(!printed.contains("Left out") && printed.contains("é.json"), "{printed}");
}

#[test]
fn a_replay_is_a_span_around_any_steps_that_the_runtime_submits() {
    let (printed, trace) = run(|| {
        let device = Device::best()?;
        let (queue, step) = (device.queue()?, device.kernel(step)?);
        let (mut a, mut b) = (queue.upload(&[1; 5])?, queue.upload(&[0; 5])?);
        let mut recorder = queue.record();
        recorder.launch(&step, Grid::cover(5), (1, &a, &mut b))?;
        recorder.copy(&mut a, &b)?;
        let graph = recorder.finish()?;
        (0..3).try_for_each(|_| graph.replay())?;
        assert_eq!(queue.download(&a)?, [40; 5]);
        Ok(())
    });
    let has_graphs = Device::best().unwrap().info().features.driver_graphs;
    let replay = &[STEP, "copy", "graph replay"][if has_graphs { 2.. } else { 0.. }];
    let spans = &tracks(&trace)["queue 1"];
    assert_eq!(names(spans), [replay, replay, replay, &["download"]].concat());
    let first = &spans[replay.len() - 1];
    assert!(first.start <= spans[0].start && first.args["steps"] == 2, "{spans:?}");
    assert_eq!(calls(&printed, "[graph replay]"), 3);
}

#[test]
fn an_exit_takes_in_the_work_of_threads_that_never_waited_and_of_handles_in_statics() {
    static KEPT: OnceLock<(Queue, Buffer<u32>)> = OnceLock::new();
    let (printed, trace) = run(|| {
        let device = Device::best()?;
        let (queue, nothing) = (device.queue()?, device.kernel(nothing)?);
        queue.call(|| thread::sleep(NAP))?;
        let launch = || (0..25).for_each(|_| queue.launch(&nothing, Grid::new(1, 1), ()).unwrap());
        thread::scope(|scope| _ = [(); 4].map(|()| scope.spawn(launch)));
        let buffer = queue.zeroed(1000)?;
        KEPT.get_or_init(|| (queue, buffer));
        Ok(())
    });
    assert_eq!((tracks(&trace)["queue 1"].len(), calls(&printed, "::nothing")), (102, 100));
}

#[test]
fn again_on_the_checked_device_and_each_stand_in() {
    let drivers = offload_stand_in::Driver::ALL.map(|driver| driver.install());
    let mut commands = Vec::from_iter(drivers.iter().map(|driver| driver.command()));
    if cfg!(debug_assertions) {
        commands.push(Command::new(env::current_exe().unwrap()));
        commands[drivers.len()].env("OFFLOAD_DEVICE", "checked");
    }
    for mut command in commands {
        let output = command.args(["--skip", "again_", "--skip", "any_device::"]).output().unwrap();
        assert!(output.status.success(), "{command:?}\n{}", output.stdout.escape_ascii());
    }
}

/// What no backend has a part in.
mod any_device {
    use super::*;

    #[test]
    fn an_exit_leaves_out_work_that_never_ends() {
        let (printed, trace) = run(|| {
            let queue = Device::host()?.queue()?;
            let _filled = queue.zeroed::<u8>(1)?;
            let (submitted, told) = std::sync::mpsc::channel::<()>();
            queue.call(move || process::exit(told.recv().map_or(0, |()| 1)))?;
            drop(submitted);
            queue.sync()
        });
        assert_eq!(names(&tracks(&trace)["queue 1"]), ["fill"]);
        assert!(printed.contains("unfinished or not timed: 1\n"), "{printed}");
    }

    #[test]
    fn a_long_run_is_written_as_it_goes_and_outlives_a_crash() {
        let (_, trace) = run(|| {
            let device = Device::host()?;
            let (queue, nothing) = (device.queue()?, device.kernel(nothing)?);
            (0..10_000).try_for_each(|_| queue.launch(&nothing, Grid::new(1, 1), ()))?;
            // SAFETY: it ends the process, with no exit handler.
            unsafe { libc::_exit(0) }
        });
        // The rest may have been in the queue.
        assert!(tracks(&(trace + "]"))["queue 1"].len() > 4000);
    }

    #[test]
    fn a_forked_child_leaves_the_profile_to_its_parent() {
        let (printed, trace) = run(|| {
            small_job()?;
            // SAFETY: the child only exits.
            unsafe {
                match libc::fork() {
                    0 => libc::exit(0),
                    child => libc::waitpid(child, &mut 0, 0),
                };
            }
            small_job()
        });
        assert_eq!((calls(&printed, STEP), tracks(&trace).len()), (2, 3));
    }

    #[test]
    fn a_file_that_another_process_is_writing_is_left_alone() {
        let folder = new_folder();
        fs::write(folder.path().join("t"), "theirs").unwrap();
        let theirs = File::open(folder.path().join("t")).unwrap();
        theirs.lock().unwrap();
        let printed = run_in(folder.path(), "t", small_job);
        let name = printed.split_whitespace().last().unwrap();
        let [theirs, ours] =
            ["t", name].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
        assert!(theirs == "theirs" && tracks(&ours).len() == 2, "{printed}");
    }

    #[test]
    fn a_path_that_cannot_be_written_costs_only_the_trace() {
        for path in ["absent/trace.json", ".", "/dev/full"] {
            let printed = run_in(new_folder().path(), path, small_job);
            assert!(printed.contains(&format!("OFFLOAD_PROFILE: cannot write {path}: ")));
            assert_eq!(calls(&printed, STEP), 1);
        }
    }

    #[test]
    fn an_empty_setting_is_off() {
        assert_eq!(run_in(new_folder().path(), "", small_job), "");
    }

    #[test]
    fn a_device_with_no_clock_works_and_is_left_out() {
        let (printed, trace) = run(|| {
            offload_toy_backend::register()?;
            let queue = Device::by_id("toy")?.queue()?;
            let mut values = queue.upload(&[1, 2])?;
            // SAFETY: the toy takes any code, and the launch is within its buffer.
            let double = unsafe {
                Program::load(queue.device(), b"toy")?.bind::<(*mut u32, usize)>("double")
            }?;
            queue.launch(&double, Grid::cover(1), (&mut values, 2))?;
            assert_eq!(queue.download(&values)?, [2, 4]);
            Ok(())
        });
        assert!(printed.contains("leaves out toy:0") && tracks(&trace).is_empty(), "{printed}");
    }
}
