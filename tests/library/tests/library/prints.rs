use std::env;
use std::process::Command;

use offload::Grid;
use offload_library_tests::prints::{flood, last_words, odd_ones};

/// The lines that `launches` prints. It runs in a child, which runs only the test `name`.
fn printed(name: &str, launches: impl FnOnce()) -> Vec<String> {
    const IS_CHILD: &str = "OFFLOAD_TEST_PRINTING";
    if env::var_os(IS_CHILD).is_some() {
        println!();
        launches();
        std::process::exit(0);
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.args([name, "--nocapture"]).env(IS_CHILD, "1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().filter(|line| line.starts_with(['>', '['])).map(String::from).collect()
}

#[test]
fn each_thread_prints_its_own_values() {
    let values: Vec<_> = (0..300).map(|i| i as f32 / 2.0 - 20.0).collect();
    let mut lines = printed("each_thread_prints_its_own_values", || {
        let (device, queue) = crate::start();
        let input = queue.upload(&values).unwrap();
        queue.launch(&device.kernel(odd_ones).unwrap(), Grid::cover(300), (&input,)).unwrap();
        queue.sync().unwrap();
    });
    lines.sort();
    let side = |value: f32| if value < 0.0 { "below" } else { "above" };
    let line = |i: usize| format!("> {i:>3} has {:.1} {}", values[i], side(values[i]));
    assert_eq!(lines, (1..300).step_by(2).map(line).collect::<Vec<_>>());
}

#[test]
fn launches_and_replays_print_in_order_even_before_a_panic() {
    let lines = printed("launches_and_replays_print_in_order", || {
        let (device, queue) = crate::start();
        let kernel = device.kernel(last_words).unwrap();
        let mut recorder = queue.record();
        recorder.launch(&kernel, Grid::new(1, 1), (7,)).unwrap();
        let graph = recorder.finish().unwrap();
        graph.replay().unwrap();
        graph.replay().unwrap();
        queue.launch(&kernel, Grid::new(1, 1), (-1,)).unwrap();
        assert!(queue.sync().unwrap_err().kernel_panic().is_some());
    });
    let expected =
        ["7", "7", "-1"].map(|code| ["> {braces} and ünicode".into(), format!("> code {code}")]);
    assert_eq!(lines, expected.concat());
}

#[test]
fn lines_that_do_not_fit_are_counted() {
    let lines = printed("lines_that_do_not_fit_are_counted", || {
        let (device, queue) = crate::start();
        queue.launch(&device.kernel(flood).unwrap(), Grid::new(1000, 100), ()).unwrap();
        queue.sync().unwrap();
    });
    assert_eq!(lines.len(), 65_536 + 1);
    assert_eq!(lines[65_536], "[34464 more lines did not fit in the kernel's log]");
}
