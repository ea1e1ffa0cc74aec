//! The host and the device agree about the argument struct.

use std::{array, ptr};

use offload::{Grid, Result};
use offload_runtime_tests::{Aligned, Packed, Padded, echo, lengths, unpack};

#[test]
fn wide_packed_aligned_and_padded_values_arrive() -> Result<()> {
    let (device, queue) = crate::start();
    let mut seen = queue.zeroed(9)?;
    let (aligned, padded) = (Aligned([0, 0, 0, 6]), Padded(ptr::without_provenance(7), 8));
    let arguments = (true, 2 << 64 | 3, Packed(4, 5), aligned, &mut seen, padded, 9);
    queue.launch(&device.kernel(echo)?, Grid::cover(1), arguments)?;
    assert_eq!(queue.download(&seen)?, [1, 2, 3, 4, 5, 6, 7, 8, 9]);
    Ok(())
}

#[test]
fn the_largest_argument_struct_arrives() -> Result<()> {
    let (device, queue) = crate::start();
    let table = array::from_fn(|at| at as u32 * 7);
    let mut to = queue.zeroed(table.len())?;
    let unpack = match device.kernel(unpack) {
        // OpenCL's drivers have limits of their own.
        Err(error) if device.info().platform == "opencl" => {
            assert!(error.to_string().contains("its arguments take 4064 bytes"), "{error}");
            return Ok(());
        }
        found => found?,
    };
    queue.launch(&unpack, Grid::cover(table.len()), (&mut to, table))?;
    assert_eq!(queue.download(&to)?, table);
    Ok(())
}

#[test]
fn slices_without_bytes_keep_their_lengths() -> Result<()> {
    let (device, queue) = crate::start();
    let (a, mut b, c) = (queue.upload(&[])?, queue.zeroed(0)?, queue.upload(&[(); 5])?);
    let mut found = queue.upload(&[[9; 3]])?;
    queue.launch(&device.kernel(lengths)?, Grid::cover(1), (&a, &mut b, &c, &mut found))?;
    assert_eq!(queue.download(&found)?, [[0, 0, 5]]);
    Ok(())
}
