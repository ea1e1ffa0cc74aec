//! Errors keep their details, in text and through accessors.

use offload_core::abi::PanicRecord;
use offload_core::image::{Format, KernelTable, PanicSite, Piece, ValueType};
use offload_core::{DriverError, Error, ErrorKind, KernelPanic};

#[test]
fn a_panic_names_its_place_and_values() {
    let mut table = KernelTable::default();
    let message = vec![
        Piece::Text("index ".into()),
        Piece::Value(ValueType::Unsigned(64), Format::default()),
    ];
    table.panic_sites.push(PanicSite::new("src/lib.rs", 7, 5, message));
    let mut record = PanicRecord { block: [3, 0, 1], thread: [9, 2, 0], ..Default::default() };
    record.values[0] = 1000;

    let error = Error::from(KernelPanic::new("demo::k", &table, &record));
    assert_eq!(error.kind(), ErrorKind::KernelPanic);
    assert_eq!(
        error.to_string(),
        "kernel `demo::k` panicked at src/lib.rs:7:5 in block (3, 0, 1), thread (9, 2, 0): \
         index 1000"
    );
    assert_eq!(error.kernel_panic().unwrap().thread(), [9, 2, 0]);

    record.site = 1;
    let unknown = KernelPanic::new("demo::k", &table, &record);
    assert_eq!(unknown.message(), "the image has no panic site 1");
}

#[test]
fn context_keeps_the_drivers_details() {
    let mut driver = DriverError::new("cuModuleLoadDataEx", 218, Some("INVALID_PTX".into()));
    driver.log = "line 4: syntax error".into();
    let error = Error::from_driver(ErrorKind::InvalidImage, driver.clone()).context("loading");
    assert_eq!(
        format!("{error:?}"),
        "loading: cuModuleLoadDataEx failed with error 218 (INVALID_PTX)\nline 4: syntax error"
    );
    assert_eq!(error.driver(), Some(&driver));
}
