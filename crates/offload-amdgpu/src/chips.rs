//! Chooses the code object for a device.

use offload_core::image::{AMDGPU_TRIPLE, Entry, Image};
use offload_core::{DeviceInfo, Error, ErrorKind, Result};

/// The first HIP that loads code for a generic target.
const GENERIC_SINCE: (i32, i32) = (6, 4);

/// The chips that each generic target runs on. A similar name is not enough: `gfx12-generic` does
/// not cover `gfx1250`.
const GENERIC: [(&str, &[&str]); 6] = [
    ("gfx9-generic", &["900", "902", "904", "906", "909", "90c"]),
    ("gfx9-4-generic", &["942", "950"]),
    ("gfx10-1-generic", &["1010", "1011", "1012", "1013"]),
    ("gfx10-3-generic", &["1030", "1031", "1032", "1033", "1034", "1035", "1036"]),
    ("gfx11-generic", &["1100", "1101", "1102", "1103", "1150", "1151", "1152", "1153"]),
    ("gfx12-generic", &["1200", "1201"]),
];

/// The entry for the device's own chip, or else for its family.
pub(crate) fn choose<'a>(
    image: &Image<'a>,
    device: &DeviceInfo,
    hip: (i32, i32),
) -> Result<Entry<'a>> {
    let entry_for = |arch: &str| {
        image.entries().iter().find(|entry| entry.triple == AMDGPU_TRIPLE && entry.arch == arch)
    };
    let chip = &device.arch;
    if let Some(exact) = entry_for(chip) {
        return Ok(*exact);
    }
    match generic_target(chip).and_then(entry_for) {
        Some(generic) if hip >= GENERIC_SINCE => Ok(*generic),
        Some(generic) => {
            let message = format!(
                "{} code needs HIP {}.{}, and this is HIP {}.{}; \
                 update ROCm, or add {chip} to OFFLOAD_TARGETS when building",
                generic.arch, GENERIC_SINCE.0, GENERIC_SINCE.1, hip.0, hip.1,
            );
            Err(Error::new(ErrorKind::IncompatibleImage, message))
        }
        None => Err(Error::incompatible_image(image, device)),
    }
}

/// The exact chip comes before its family, and then code that states more features.
///
/// Both are target IDs such as `gfx90a:sramecc+:xnack-`. A feature that code omits matches either
/// setting.
pub(crate) fn rank(target: &str, device: &str, hip: (i32, i32)) -> Option<u32> {
    let (mut wanted, mut has) = (target.split(':'), device.split(':'));
    let (target, chip) = (wanted.next()?, has.next()?);
    let is_family = hip >= GENERIC_SINCE && generic_target(chip) == Some(target);
    let matches = wanted.clone().all(|feature| has.clone().any(|own| own == feature));
    ((target == chip || is_family) && matches)
        .then(|| u32::from(target == chip) << 16 | wanted.count() as u32)
}

fn generic_target(chip: &str) -> Option<&'static str> {
    let number = chip.strip_prefix("gfx")?;
    GENERIC.iter().find(|(_, chips)| chips.contains(&number)).map(|&(target, _)| target)
}

#[cfg(test)]
mod tests {
    use offload_core::DeviceKind;

    use super::*;

    fn chosen(chip: &str, hip: (i32, i32)) -> Result<&'static str> {
        let entries = ["gfx11-generic", "gfx12-generic", "gfx10-3-generic", "gfx942", "gfx1100"];
        let entries = entries.map(|arch| Entry::new(AMDGPU_TRIPLE, arch, b""));
        let mut device = DeviceInfo::new("amdgpu", 0, DeviceKind::Gpu);
        device.arch = chip.into();
        choose(&Image::new(Default::default(), entries.into()), &device, hip).map(|e| e.arch)
    }

    #[test]
    fn the_exact_chip_comes_before_its_family() {
        assert_eq!(chosen("gfx1100", (7, 0)).unwrap(), "gfx1100");
        assert_eq!(chosen("gfx1151", (7, 0)).unwrap(), "gfx11-generic");
        assert_eq!(chosen("gfx1032", (6, 4)).unwrap(), "gfx10-3-generic");
        assert_eq!(chosen("gfx942", (6, 0)).unwrap(), "gfx942");
    }

    #[test]
    fn a_chip_outside_every_family_is_refused() {
        for chip in ["gfx1250", "gfx90a", "gfx1010"] {
            let error = chosen(chip, (7, 1)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::IncompatibleImage);
            assert!(error.to_string().contains(&format!("needs {chip}")), "{error}");
        }
    }

    #[test]
    fn foreign_code_is_ranked_by_chip_and_then_by_features() {
        let on = |hip| move |target| rank(target, "gfx942:sramecc+:xnack-", hip);
        let fit = ["gfx942:sramecc+:xnack-", "gfx942:xnack-", "gfx942", "gfx9-4-generic:xnack-"];
        assert!(fit.map(on((7, 0))).map(Option::unwrap).is_sorted_by(|a, b| a > b));
        assert_eq!(["gfx942:xnack+", "gfx90a", "gfx9-4-generic"].map(on((6, 3))), [None; 3]);
    }

    #[test]
    fn an_old_runtime_is_not_given_generic_code() {
        let error = chosen("gfx1201", (6, 3)).unwrap_err().to_string();
        assert!(error.contains("needs HIP 6.4, and this is HIP 6.3"), "{error}");
    }
}
