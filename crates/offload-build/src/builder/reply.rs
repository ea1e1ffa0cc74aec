//! What the builder tells the macro. `offload-macros` documents the records, in `builder.rs`.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::Compiled;
use crate::outer::error::{Error, Result, at};

pub(super) fn failure(error: &Error, message: String) -> bool {
    // The user's own compilation reports these errors better, if it meets them too.
    send(vec![(if matches!(error, Error::Refused(_)) { "refused" } else { "error" }, message)])
}

/// Writes the image at `path`. `identity` stands for the crate.
pub(super) fn success(
    Compiled { output, instances, inputs }: &Compiled,
    path: &Path,
    identity: &str,
) -> Result<bool> {
    write(path, &output.image).map_err(at(path))?;
    let image = path.to_str().ok_or_else(|| Error::NotText(path.into()))?;
    let mut records = vec![
        ("image", image.into()),
        ("symbol", format!("offload_image_{identity}")),
        ("length", output.image.len().to_string()),
    ];
    let table = &output.table;
    records.extend(
        table
            .kernels
            .iter()
            .map(|it| (if it.is_unsafe { "unsafe" } else { "safe" }, it.name.clone())),
    );
    records.extend(table.globals.iter().map(|it| ("safe", it.name.clone())));
    records.extend(
        instances.iter().map(|it| ("instance", format!("{} {} {}", it.id[0], it.id[1], it.name))),
    );
    records.extend(inputs.files.iter().filter_map(|file| Some(("file", file.to_str()?.into()))));
    records.extend(inputs.variables.iter().map(|name| ("variable", name.clone())));
    Ok(send(records))
}

/// rustc will name the file among the crate's sources, and Cargo takes one that is newer than the build for an edit.
fn write(path: &Path, image: &[u8]) -> io::Result<()> {
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.with_file_name(""))?;
    file.write_all(image)?;
    file.as_file().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1))?;
    Ok(file.persist(path).map(drop)?)
}

fn send(records: Vec<(&str, String)>) -> bool {
    let text = String::from_iter(
        records.iter().map(|(kind, value)| format!("{kind} {}\0", value.replace('\0', ""))),
    );
    let mut stdout = io::stdout();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_ok()
}
