//! Each closure runs its own code, however like another it is.

use offload::{Grid, Queue, Result};
use offload_instance_tests::{adder, map, mapped};
use offload_kernel::prelude::*;

use crate::start;

fn of_ten(queue: &Queue, f: impl Fn(f32) -> f32 + Copy) -> f32 {
    mapped(queue, &[10.0], f).unwrap()[0]
}

#[test]
fn two_in_one_function_and_on_one_line() {
    let (_, queue) = start();
    assert_eq!([of_ten(&queue, |x| x + 1.0), of_ten(&queue, |x| x + 2.0)], [11.0, 12.0]);
}

#[test]
fn in_a_macro_that_is_used_twice_and_that_repeats() {
    macro_rules! times {
        ($queue:expr; $($k:literal)*) => { [$(of_ten($queue, |x| x * $k)),*] };
    }
    let (_, queue) = start();
    assert_eq!((times!(&queue; 2.0 3.0), times!(&queue; 4.0)), ([20.0, 30.0], [40.0]));
}

#[test]
fn in_a_generic_helper() {
    fn both<const N: u8>(queue: &Queue) -> [f32; 2] {
        [of_ten(queue, |x| x + f32::from(N)), of_ten(queue, |x| x - f32::from(N))]
    }
    let (_, queue) = start();
    assert_eq!([both::<1>(&queue), both::<2>(&queue)], [[11.0, 9.0], [12.0, 8.0]]);
}

#[test]
fn around_one_another_and_from_the_library() {
    fn twice(f: impl Fn(f32) -> f32 + Copy) -> impl Fn(f32) -> f32 + Copy {
        move |x| f(f(x))
    }
    let (_, queue) = start();
    assert_eq!(
        [of_ten(&queue, twice(adder(1.0))), of_ten(&queue, twice(f32::recip))],
        [12.0, 10.0]
    );
}

#[test]
fn after_one_that_the_device_build_lacks() {
    let (_, queue) = start();
    #[cfg(not(offload_device))]
    assert!(mapped(&queue, &[10.0], |x| x + 1.0).is_err());
    assert_eq!(of_ten(&queue, |x| x + 2.0), 12.0);
    #[cfg(offload_device)]
    of_ten(&queue, |x| x + 3.0);
}

#[test]
fn captures_are_the_launchs_own() -> Result<()> {
    #[derive(Clone, Copy)]
    enum Edge {
        Keep,
        Clamp { most: f32 },
    }
    let (device, queue) = start();
    let mut values = queue.upload(&[1.0f32, 2.0])?;
    for (k, edge) in [(3u8, Edge::Keep), (2, Edge::Clamp { most: 20.0 })] {
        let (table, extra) = ([0.5f64, 1.0], Some((true, 'a')));
        let f = move |x: f32| {
            let y =
                x * f32::from(k) + table[usize::from(extra.is_some_and(|it| it.0))] as f32 * 2.0;
            if let Edge::Clamp { most } = edge { y.min(most - 3.0) } else { y }
        };
        queue.launch(&device.kernel(map::<f32, _>)?, Grid::cover(2), (f, &mut values))?;
    }
    assert_eq!(queue.download(&values)?, [12.0, 17.0]);
    Ok(())
}

#[kernel]
fn count(values: &[u32], keeps: impl Fn(&u32) -> bool, total: &[Slot<u32>]) {
    if values.get(thread::global_index().x).is_some_and(&keeps) {
        total[0].fetch_add(1);
    }
}

#[test]
fn a_parameter_can_be_an_impl_trait_that_the_launch_decides() -> Result<()> {
    let (device, queue) = start();
    let (values, mut total, least) = (queue.upload(&[1, 5, 9])?, queue.zeroed(1)?, 4);
    queue.launch(
        &device.kernel(count)?,
        Grid::cover(3),
        (&values, move |x: &u32| *x > least, &mut total),
    )?;
    assert_eq!(queue.download(&total)?, [2]);
    Ok(())
}

#[test]
fn a_panic_in_one_names_its_line() {
    let (_, queue) = start();
    let (line, error) =
        (line!(), mapped(&queue, &[1.0], |x| if x > 0.0 { panic!("{x} is too much") } else { x }));
    let message = error.unwrap_err().to_string();
    assert!(
        message.contains(&format!("{}:{line}:", file!())) && message.contains("1 is too much"),
        "{message}"
    );
}
