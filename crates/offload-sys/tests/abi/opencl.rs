//! Compares the OpenCL bindings with Khronos's headers.

use offload_sys::opencl as cl;

use crate::bindings::Signature;
use crate::headers::{compare, headers};

const HEADER: &str = "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/opencl.h>\n";

fn c_type(rust: &str) -> String {
    if let Some(target) = rust.strip_prefix("*mut ").or(rust.strip_prefix("*const ")) {
        return format!("{} *", c_type(target));
    }
    let name = match rust {
        "c_void" | "()" => "void",
        "c_char" => "char",
        "u8" => "unsigned char",
        "u32" => "cl_uint",
        "u64" => "cl_ulong",
        "usize" => "size_t",
        "isize" => "intptr_t",
        "Status" => "cl_int",
        "Platform" => "cl_platform_id",
        "Device" => "cl_device_id",
        "Context" => "cl_context",
        "Queue" => "cl_command_queue",
        "Event" => "cl_event",
        "Program" => "cl_program",
        "Kernel" => "cl_kernel",
        "Option<ContextCallback>" => "void (*)(const char *, const void *, size_t, void *)",
        "Option<BuildCallback>" => "void (*)(cl_program, void *)",
        "EventCallback" => "void (*)(cl_event, cl_int, void *)",
        _ => panic!("{rust} has no C type here"),
    };
    name.into()
}

#[test]
#[ignore = "needs Khronos's headers"]
fn every_signature_and_number_is_khronos_own() {
    let tables =
        [cl::Functions::SIGNATURES, cl::Transfers::SIGNATURES, cl::Usm::SIGNATURES].concat();
    let functions = Vec::from_iter(tables.into_iter().flat_map(|(names, parameters, result)| {
        names.iter().map(move |name| Signature { name, parameters, result })
    }));
    let statuses = cl::STATUSES.iter().map(|&(name, status)| (status.0.into(), name));
    let properties = cl::PROPERTIES.iter().map(|&(name, value)| (value.into(), name));
    let flags = cl::FLAGS.iter().map(|&(name, value)| (value as i64, name));
    let others =
        [(cl::SUCCESS.0.into(), "CL_COMPLETE"), (16, "sizeof(cl_device_pci_bus_info_khr)")];
    let all = statuses.chain(properties).chain(flags).chain(others);
    let numbers = Vec::from_iter(all.map(|(value, name)| (value, name.to_owned())));
    for include in headers("OFFLOAD_TEST_OPENCL_HEADERS") {
        assert_eq!(compare((HEADER, &include), &c_type, &functions, &numbers), "");
        println!(
            "{} functions and {} numbers match {}",
            functions.len(),
            numbers.len(),
            include.display()
        );
    }
}
