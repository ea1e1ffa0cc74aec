//! What the fuzz targets share.

use offload_foreign::Package;

/// Reads `bytes` with its start replaced by `magic`, so that every run reaches one format's reader.
pub fn read(magic: &[u8], bytes: &[u8]) {
    let file = [magic, bytes.get(magic.len()..).unwrap_or_default()].concat();
    let Ok(package) = Package::open(&file) else { return };
    for checked in package.modules().iter().flatten().filter_map(|module| module.check().ok()) {
        for parameters in checked.kernels.values().flatten() {
            assert!(parameters.is_sorted_by(|a, b| a.end <= b.start));
        }
    }
}
