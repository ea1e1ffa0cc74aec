//! An image holds a large variable's contents once, and each device gets them.

use offload::{Grid, Result};
use offload_core::image::Image;
use offload_runtime_tests::{ROWS, TOTALS, add_rows};

#[test]
fn large_variables_start_with_their_contents() -> Result<()> {
    let (device, queue) = crate::start();
    let rows = [0, 1, ROWS - 2, ROWS - 1];
    queue.launch(&device.kernel(add_rows)?, Grid::cover(4), (&queue.upload(&rows)?,))?;
    let totals = queue.download(&device.global(&TOTALS)?)?;
    assert_eq!(rows.map(|row| totals[row]), [101.5, 104.0, 106.0, 101.5]);
    Ok(())
}

#[test]
fn no_target_has_a_copy_of_them() {
    let image = Image::parse(add_rows().image()).unwrap();
    assert_eq!(image.data().len(), 2);
    assert!(image.entries().iter().all(|entry| entry.code.len() < 8 * ROWS));
}

#[test]
fn an_image_that_has_lost_them_is_refused() {
    let image = Image::parse(add_rows().image()).unwrap();
    let stripped = Image::new(image.table().clone(), image.entries().to_vec()).to_bytes();
    // SAFETY: the compiler wrote the code, and none of it runs.
    let error = unsafe { offload::Program::load(&crate::start().0, &stripped) }.unwrap_err();
    assert!(error.to_string().contains("it has no contents that fit"), "{error}");
}
