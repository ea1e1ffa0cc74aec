//! Enums, tuples and generic structs by value, and `bool`s and arrays in buffers.

use offload::{Grid, MemoryKind, Result};
use offload_kernel::ByValue;
use offload_runtime_tests::parameters::{self as kernels, Law, Pair, Side, digest};

#[test]
fn every_variant_arrives() -> Result<()> {
    let (device, queue) = crate::start();
    let (kernel, mut found) = (device.kernel(kernels::values)?, queue.zeroed(70)?);
    fn laws<T: From<i8>>() -> [Law<T>; 4] {
        let wall = |at: i8, side, soft| Law::Wall { at: at.into(), side, soft };
        [
            Law::Free,
            Law::Spring(9.into()),
            wall(-4, Side::Low, None),
            wall(5, Side::High, Some(true)),
        ]
    }
    let sides = [None, Some(None), Some(Some(Side::Low)), Some(Some(Side::High))];
    let letters = [None, Some('\0'), Some('é'), Some(char::MAX)];
    for turn in 0..16 {
        let (law, pair) = (laws()[turn % 4], Pair(laws()[turn / 4], [(1, 1 << 40), (u16::MAX, 2)]));
        let values = (turn as u8, letters[turn / 4], pair, sides[turn % 4]);
        queue.launch(&kernel, Grid::new(2, 35), (law, &mut found, values))?;
        assert_eq!(queue.download(&found)?, [digest(law, values); 70], "{law:?}, {values:?}");
    }
    Ok(())
}

/// The two builds of a kernel may see a type differently. One's value may then be invalid in the other.
#[test]
#[allow(dead_code)]
fn types_of_one_size_with_other_valid_values_are_told_apart() {
    fn fingerprint<T: ByValue<Why>, Why>() -> u64 {
        T::FINGERPRINT
    }
    macro_rules! fingerprints {
        ($($(#[$repr:meta])? { $($variants:tt)* })*) => {[$({
            #[derive(Clone, Copy, ByValue)]
            $(#[$repr])?
            enum Same { $($variants)* }
            fingerprint::<Same, _>()
        }),*]};
    }
    let mut all = Vec::from(fingerprints! {
        { A, B }
        { B, A }
        { A, B, C }
        { A, B = 2 }
        { A = 1, B }
        { A(u8), B }
        { A(bool), B }
        { A, B(bool) }
        { A(u8, u16), B }
        #[repr(u8)] { A(u8, u16), B }
    });
    all.extend([
        fingerprint::<Option<u8>, _>(),
        fingerprint::<Option<bool>, _>(),
        fingerprint::<char, _>(),
    ]);
    all.extend([fingerprint::<(u8, bool), _>(), fingerprint::<(bool, u8), _>()]);
    all.extend([fingerprint::<Pair<bool, u8, 1>, _>(), fingerprint::<Pair<u8, bool, 1>, _>()]);
    let count = all.len();
    all.sort_unstable();
    all.dedup();
    assert_eq!(all.len(), count);
}

#[test]
fn buffers_hold_bools() -> Result<()> {
    let (device, queue) = crate::start();
    let mask = Vec::from_iter((0..1001).map(|at| at % 3 == 0));
    let mut flags = queue.zeroed_in::<bool>(MemoryKind::Pinned, mask.len())?;
    queue.fill(flags.slice_mut(500..)?, true)?;
    let arguments = (&queue.upload_vec(mask.clone())?, &mut flags);
    queue.launch(&device.kernel(kernels::toggle)?, Grid::new(3, 100), arguments)?;
    let expected = Vec::from_iter((0..1001).map(|at| (at >= 500) != mask[at]));
    assert_eq!(*flags.map()?, expected);
    assert_eq!(queue.download(flags.slice(..4)?.cast::<u8>()?)?, [1, 0, 0, 1]);
    Ok(())
}

#[test]
fn the_elements_of_an_array_are_slots() -> Result<()> {
    let (device, queue) = crate::start();
    let (mut totals, mut expected) = (queue.zeroed(2)?, [[0; 3]; 2]);
    queue.launch(&device.kernel(kernels::parts)?, Grid::new(3, 100), (&mut totals,))?;
    (0..300).for_each(|i| expected[i % 2][i % 3] += i as u32);
    assert_eq!(queue.download(&totals)?, expected);
    Ok(())
}

#[test]
fn a_bound_that_pod_implies_does_no_harm() -> Result<()> {
    fn through<T: bytemuck::Pod + bytemuck::CheckedBitPattern>(value: T) -> Result<Vec<T>> {
        let queue = crate::start().1;
        queue.download(&queue.upload(&[offload_kernel::Slot::new(value).get()])?)
    }
    assert_eq!(through(200u8)?, [200]);
    Ok(())
}
