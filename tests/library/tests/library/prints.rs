use std::env;
use std::process::Command;

use offload::Grid;
use offload_library_tests::prints::{flood, last_words, odd_ones, show, unequal};
use offload_library_tests::show_all;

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
    text.lines().filter(|line| line.starts_with(['>', '[', ' ', '}'])).map(String::from).collect()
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

const WORDS: [[u32; 4]; 4] = [[0, 1, 2, 3], [1, 1, 0, 255], [6, 1, 2, 3], [3, 9, 8, 7]];

#[test]
fn any_type_is_shown_as_rust_shows_it() {
    let lines = printed("any_type_is_shown_as_rust_shows_it", || {
        let (device, queue) = crate::start();
        for words in WORDS {
            queue
                .launch(
                    &device.kernel(show).unwrap(),
                    Grid::new(1, 1),
                    (&queue.upload(&words).unwrap(),),
                )
                .unwrap();
            queue.sync().unwrap();
        }
    });
    let mut expected = String::new();
    macro_rules! add {
        ($($arguments:tt)*) => { expected += &(format!($($arguments)*) + "\n") };
    }
    WORDS.iter().for_each(|words| show_all!(add, &words[..]));
    assert_eq!(lines, Vec::from_iter(expected.lines()));
}

#[test]
fn a_panic_shows_its_values_and_its_callers() {
    let (device, queue) = crate::start();
    let failure = |words: &[u32]| {
        queue
            .launch(
                &device.kernel(unequal).unwrap(),
                Grid::new(1, 1),
                (&queue.upload(words).unwrap(),),
            )
            .unwrap();
        queue.sync().unwrap_err()
    };
    let error = failure(&WORDS[2]);
    let panic = error.kernel_panic().unwrap();
    let start = "assertion `left == right` failed: at Dim3 { x: 0, y: 0, z: 0 }\n  \
        left: Some((Box { size: (6, -7), solid: true }, [2, 3";
    assert_eq!(panic.message(), format!("{start}]))\n right: None"));

    let line = |code| {
        1 + include_str!("../../src/prints.rs").lines().position(|it| it.contains(code)).unwrap()
            as u32
    };
    let callers = Vec::from_iter(panic.callers().iter().map(|it| (&*it.file, it.line)));
    assert_eq!(
        (panic.file(), panic.line()),
        ("tests/library/src/prints.rs", line("assert_eq!(wide"))
    );
    assert_eq!(callers, [(panic.file(), line("|| compare")), (panic.file(), line("twice();"))]);
    assert!(
        error.to_string().ends_with(&format!(
            "= note: called from {}:{}:5",
            panic.file(),
            line("twice();")
        )),
        "{error}"
    );

    let message =
        failure(&[&WORDS[2][..], &[4; 1000]].concat()).kernel_panic().unwrap().message().to_owned();
    assert!(message.starts_with(start) && message.ends_with("…\n right: None"), "{message}");
}
