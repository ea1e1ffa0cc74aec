//! The choice of an entry, and its loading.

use std::collections::HashMap;

use offload_core::{ErrorKind, Platform};
use offload_host::Host;

use crate::rig::{BASELINE, kernel, library, load, open};

#[test]
fn the_best_instruction_set_is_loaded_unless_one_is_named() {
    let host = Host::new().unwrap();
    let best = host.devices().unwrap().remove(0).arch;
    let symbols = HashMap::from([(BASELINE, "baseline"), (&*best, "best")]);
    let code: Vec<_> = symbols.iter().map(|(arch, symbol)| (*arch, library(symbol))).collect();
    let entries: Vec<_> = code.iter().map(|(arch, code)| (*arch, &code[..])).collect();

    assert!(kernel(&*load(&*open(&host), &entries).unwrap(), "best").is_ok());
    let program = load(&*open(&host.with_isa(BASELINE).unwrap()), &entries).unwrap();
    assert!(kernel(&*program, symbols[BASELINE]).is_ok());
}

#[test]
fn programs_that_reuse_a_descriptor_stay_apart() {
    let device = open(&Host::new().unwrap());
    let programs = ["even", "odd"].map(|symbol| (symbol, library(symbol)));
    for turn in 0..2000 {
        let [(symbol, code), (other, _)] = [&programs[turn % 2], &programs[1 - turn % 2]];
        let program = load(&*device, &[(BASELINE, code)]).unwrap();
        assert!(kernel(&*program, symbol).is_ok());
        assert_eq!(kernel(&*program, other).err().unwrap().kind(), ErrorKind::NotFound);
    }
}

#[test]
fn unfit_images_are_errors() {
    let device = open(&Host::new().unwrap());
    let error = load(&*device, &[("sm_70", b"")]).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::IncompatibleImage);
    assert!(error.to_string().contains("has code for sm_70, and host:0 needs"), "{error}");

    let error = load(&*device, &[(BASELINE, &[7; 1000])]).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::InvalidImage);
}

#[test]
fn bad_settings_are_errors() {
    let host = Host::new().unwrap();
    for result in [host.clone().with_threads(0), host.clone().with_isa("z80")] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidSetting);
    }
}
