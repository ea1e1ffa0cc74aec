//! Chooses the code for a device.

use offload_core::image::{Entry, Image, NVPTX_TRIPLE};
use offload_core::{DeviceInfo, Error, ErrorKind, Result};
use offload_foreign::Format;

/// The entry for the latest chip that is no later than the device.
pub(crate) fn choose<'a>(image: &Image<'a>, device: &DeviceInfo) -> Result<Entry<'a>> {
    let runs = |entry: &&Entry<'a>| {
        let (wanted, has) = (capability(entry.arch), capability(&device.arch));
        entry.triple == NVPTX_TRIPLE && wanted.is_some() && wanted <= has
    };
    let best = image.entries().iter().filter(runs).max_by_key(|entry| capability(entry.arch));
    let entry = *best.ok_or_else(|| Error::incompatible_image(image, device))?;
    if entry.code.contains(&0) {
        let message = format!("the PTX for {} has a NUL inside it", entry.arch);
        return Err(Error::new(ErrorKind::InvalidImage, message));
    }
    Ok(entry)
}

/// Machine code comes before PTX, and then a later chip before an earlier one.
///
/// Plain PTX runs on every later chip. A cubin, and code for a family such as `sm_100f`, runs on the
/// later chips of its major version. Code for `sm_90a` runs on that chip alone.
pub(crate) fn rank(format: Format, target: &str, chip: &str) -> Option<u32> {
    let plain = target.trim_end_matches(['a', 'f']);
    let (wanted, has, suffix) = (capability(plain)?, capability(chip)?, &target[plain.len()..]);
    let runs = match (format, suffix) {
        (Format::Ptx | Format::Cubin, "a") => wanted == has,
        (Format::Ptx, "") => wanted <= has,
        (Format::Ptx, "f") | (Format::Cubin, "" | "f") => wanted <= has && wanted / 10 == has / 10,
        _ => false,
    };
    runs.then(|| {
        u32::from(format == Format::Cubin) << 16 | wanted << 1 | u32::from(plain != target)
    })
}

/// The 90 of `sm_90`. A target with a suffix, such as `sm_90a`, has none.
fn capability(arch: &str) -> Option<u32> {
    arch.strip_prefix("sm_")?.parse().ok()
}

/// What the `.version` directive says.
pub(crate) fn ptx_version(ptx: &[u8]) -> Option<&str> {
    let mut lines = str::from_utf8(ptx).ok()?.lines();
    lines.find_map(|line| line.trim().strip_prefix(".version"))?.split_whitespace().next()
}

#[cfg(test)]
mod tests {
    use offload_core::DeviceKind;

    use super::*;

    fn chosen(device_arch: &str, code: &[u8]) -> Result<String> {
        let entries = ["sm_100", "sm_70", "sm_90a", "sm_86"];
        let entries = entries.map(|arch| Entry::new(NVPTX_TRIPLE, arch, code));
        let mut device = DeviceInfo::new("cuda", 0, DeviceKind::Gpu);
        device.arch = device_arch.into();
        choose(&Image::new(Default::default(), entries.into()), &device).map(|e| e.arch.into())
    }

    #[test]
    fn the_latest_chip_not_above_the_device_is_chosen() {
        for (device, entry) in [(70, 70), (80, 70), (86, 86), (90, 86), (120, 100)] {
            assert_eq!(chosen(&format!("sm_{device}"), b"ptx").unwrap(), format!("sm_{entry}"));
        }
    }

    #[test]
    fn an_older_device_is_told_what_the_image_has() {
        let error = chosen("sm_61", b"ptx").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::IncompatibleImage);
        assert!(error.to_string().contains("sm_100, sm_70, sm_90a, sm_86, and cuda:0 needs sm_61"));
    }

    #[test]
    fn foreign_code_is_ranked_from_the_most_particular_down() {
        use Format::{CodeObject, Cubin, Ptx};
        let on_sm_103 = |(format, target)| rank(format, target, "sm_103");
        let ranks = [
            (Cubin, "sm_103"),
            (Cubin, "sm_100"),
            (Ptx, "sm_103a"),
            (Ptx, "sm_103"),
            (Ptx, "sm_100f"),
            (Ptx, "sm_100"),
            (Ptx, "sm_52"),
        ];
        assert!(ranks.map(|code| on_sm_103(code).unwrap()).is_sorted_by(|a, b| a > b));
        let unfit = [(Cubin, "sm_90"), (Ptx, "sm_100a"), (Ptx, "sm_120"), (CodeObject, "sm_103")];
        assert_eq!(unfit.map(on_sm_103), [None; 4]);
    }

    #[test]
    fn a_nul_is_refused() {
        assert_eq!(chosen("sm_90", b"p\0tx").unwrap_err().kind(), ErrorKind::InvalidImage);
    }
}
