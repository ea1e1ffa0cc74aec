//! What nvcc's kernels print, and where their bugs are said to be.

use std::process::Command;
use std::{env, fs};

use offload::{Device, FindingKind, Grid, Program};

use crate::{devices, image_of, nvcc, output_of, source};

const FILE: &str = "messages.cu";

fn launch(device: &Device, image: &[u8], name: &str) -> offload::Result<()> {
    let (queue, kernel) =
        (device.queue()?, unsafe { Program::load(device, image)?.bind::<(*mut u32,)>(name) }?);
    queue.launch(&kernel, Grid::new(1, 64), (&mut queue.zeroed(64)?,))?;
    queue.sync()
}

fn line_of(text: &str) -> u32 {
    1 + fs::read_to_string(source(FILE))
        .unwrap()
        .lines()
        .position(|line| line.contains(text))
        .unwrap() as u32
}

#[test]
#[ignore = "needs nvcc"]
fn a_race_is_reported_at_its_line_of_the_source() {
    for major in [12, 13] {
        let (device, image) =
            (Device::checked(32).unwrap(), image_of(nvcc(major, FILE, &["-lineinfo"])));
        let error = launch(&device, &image, "racy").unwrap_err();
        let (race, report) = (error.finding().unwrap(), error.to_string());
        assert_eq!(
            (race.kind, race.thread.line),
            (FindingKind::DataRace, line_of("The race is here")),
            "{report}"
        );
        assert!(
            report.contains("`tile`") && report.contains("tile[t] = tile[(t + 1) % 64];"),
            "{report}"
        );
        assert!(report.contains(&format!("{FILE}:{}", line_of("    rotate(tile"))), "{report}");

        let report = launch(&device, &image, "half_atomic").unwrap_err().to_string();
        assert!(report.contains("This one is in a header") && !report.contains(".hpp"), "{report}");
        assert!(report.contains("help: put a barrier between the two"), "{report}");

        let report = launch(&device, &image, "overruns").unwrap_err().to_string();
        assert!(report.contains("`weights[4]`") && report.contains("4 elements"), "{report}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_failed_assertion_has_its_text_line_and_thread() {
    let image = image_of(nvcc(13, FILE, &[]));
    for device in devices() {
        let error = launch(&device, &image, "asserts").unwrap_err();
        let panic = error.kernel_panic().unwrap();
        assert_eq!(
            (panic.message(), panic.thread()),
            ("assertion failed: threadIdx.x + out[0] != 37", [37, 0, 0])
        );
        assert!(panic.file().ends_with(FILE) && panic.line() == line_of("!= 37"), "{error}");

        // What follows a faulty `printf` is still run.
        let error = launch(&device, &image, "lacks_arguments").unwrap_err();
        assert!(error.kernel_panic().is_some() || error.finding().is_some(), "{error}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn printf_gives_what_it_does_in_c() {
    const IS_CHILD: &str = "OFFLOAD_TEST_PRINTING";
    if env::var_os(IS_CHILD).is_some() {
        let image = image_of(nvcc(12, FILE, &[]));
        println!();
        return devices().iter().for_each(|device| launch(device, &image, "prints").unwrap());
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let printed =
        output_of(child.args(["printf_gives", "--ignored", "--nocapture"]).env(IS_CHILD, "1"));
    let lines = Vec::from_iter(
        str::from_utf8(&printed).unwrap().lines().filter(|line| line.starts_with('>')),
    );
    let expected =
        ["> -1|1   |0x00ff|-1099511627776|b|%|   0.667|2.000000e+10|1|cu|even", "> no 0"];
    assert_eq!(lines, expected.repeat(3));
}
