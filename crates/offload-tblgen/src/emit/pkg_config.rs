//! `offload.pc`. Its paths are relative to itself, so an installation can be moved.

use super::NOTICE;
use crate::description::Api;

const FIELDS: &str = "prefix=${pcfiledir}/../..
includedir=${prefix}/include
libdir=${prefix}/lib

Name: offload
Description: LLVM's Offload C API, for NVIDIA GPUs, AMD GPUs and the CPU
Cflags: -I${includedir} -I${includedir}/offload
Libs: -L${libdir} -loffload_c
Libs.private: -lutil -lrt -lpthread -lm -ldl
";

pub(super) fn write(api: &Api) -> String {
    let [major, minor, patch] = api.version;
    format!("# {NOTICE}\n{FIELDS}Version: {major}.{minor}.{patch}\n")
}
