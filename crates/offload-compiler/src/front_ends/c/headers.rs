//! The headers that kernels include. clang brings the freestanding ones, such as `stdint.h`.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};

macro_rules! embed {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("include/", $name)))),*] };
}

const HEADERS: [(&str, &str); 12] = embed! {
    "__offload.h" "assert.h" "cstddef" "cstdint" "gpuintrin.h" "initializer_list" "inttypes.h"
    "math.h" "new" "stdio.h" "stdlib.h" "string.h"
};

/// The headers whose C++ name, such as `cmath`, has nothing to add.
const ALSO_FOR_CPP: [&str; 7] = ["assert", "float", "limits", "math", "stdio", "stdlib", "string"];

pub(super) fn write(directory: &Path) -> Result<()> {
    let write = |name: &str, text: &str| {
        let path = directory.join(name);
        fs::write(&path, text).map_err(Error::io(&path))
    };
    fs::create_dir_all(directory).map_err(Error::io(directory))?;
    HEADERS.iter().try_for_each(|(name, text)| write(name, text))?;
    ALSO_FOR_CPP
        .iter()
        .try_for_each(|name| write(&format!("c{name}"), &format!("#include <{name}.h>\n")))
}
