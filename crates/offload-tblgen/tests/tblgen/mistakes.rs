//! Each row changes the real description in one place, and gives the start of the error.

use offload_tblgen::{DESCRIPTION, generate};

#[rustfmt::skip]
const MISTAKES: &[[&str; 3]] = &[
    ["[[callback]]", "[[callbacks]]", "the description: TOML parse error at line"],
    ["name = \"olInit\"", "", "function number 1: missing field `name`"],
    ["needs_init", "need_init", "function `olInit`: unknown field `need_init`"],
    ["\"olMemFree\"", "\"olMemAlloc\"", "function `olMemAlloc`: another entry has that name"],
    ["\"olMemFree\"", "\"olGetMemInfo\"", "function `olGetMemInfo`: another entry has that name"],
    ["\"olMemFree\"", "\"ol_free\"", "function `ol_free`: its name must be like `olCamelCase`"],
    ["\"ol_context_handle_t\"", "\"ol_context_t\"", "handle `ol_context_t`: its name must be like"],
    ["error = \"INVALID_QUEUE\"", "error = \"QUEUE\"", "handle `ol_queue_handle_t`: `ol_errc_t` has no value `QUEUE`"],
    ["Launches a kernel.", "", "function `olLaunchKernel`: its `doc` must end with a full stop"],
    ["The shape.", "A | B.", "function `olLaunchKernel`: parameter `LaunchSizeArgs`: its `doc` must be one line"],
    ["\"HOST_IO\", value = 2", "\"HOST_IO\", value = 1", "enum `ol_errc_t`: the number `1` is used twice"],
    ["\"HOST_IO\"", "\"LAST\"", "enum `ol_errc_t`: value `LAST`: its name is reserved"],
    ["\"HOST_IO\"", "\"HOST IO\"", "enum `ol_errc_t`: value `HOST IO`: its name is not an identifier"],
    ["[\"NotFound\"]", "[\"Mapped\"]", "enum `ol_errc_t`: the kind `Mapped` is used twice"],
    ["value = 64", "value = 65", "enum `ol_device_fp_capability_flag_t`: value `FMA`: a flag must be one bit"],
    ["value = 64", "value = 2147483648", "enum `ol_device_fp_capability_flag_t`: value `FMA`: it is above"],
    ["\"x\", type = \"uint32_t\"", "\"x\", type = \"ol_dimensions_t\"", "struct `ol_dimensions_t`: field `x`: `ol_dimensions_t` must come earlier"],
    ["\"y\", type = \"uint32_t\"", "\"y\", type = \"void\"", "struct `ol_dimensions_t`: field `y`: `void` cannot be used here"],
    ["returns = \"bool\"", "returns = \"int\"", "callback `ol_device_iterate_cb_t`: there is no type `int`"],
    ["type = \"bool *\"", "type = \"bool * const\"", "function `olIsValidBinary`: `bool * const` is not a type"],
    ["type = \"bool *\"", "type = \"bool\"", "function `olIsValidBinary`: parameter `Valid`: an output must point"],
    ["\"DstPtr\", type", "\"SrcPtr\", type", "function `olMemcpy`: the name `SrcPtr` is used twice"],
    ["\"FillSize\", type", "\"FillSize\", optional = true, type", "function `olMemFill`: parameter `FillSize`: only a pointer"],
    ["code = \"OUT_OF_RESOURCES\"", "code = \"FULL\"", "function `olMemAlloc`: error `FULL`: `ol_errc_t` has no value"],
    ["\"Size == 0\"", "\"Bytes == 0\"", "function `olMemAlloc`: in `Bytes == 0`, `Bytes` is not a parameter"],
    ["\"Size == 0\"", "\"Size = 0\"", "function `olMemAlloc`: in `Size = 0`, `=` is not an operator"],
    ["\"Size == 0\"", "\"Size ==\"", "function `olMemAlloc`: in `Size ==`, it lacks its last operand"],
    ["\"Size == 0\"", "\"AllocationOut > 0\"", "function `olMemAlloc`: in `AllocationOut > 0`, `AllocationOut` can only"],
    ["= 1, type = \"bool\"", "= 1, type = \"flag\"", "query `Queue`: key `EMPTY`: there is no type `flag`"],
    ["\"EMPTY\", value = 1", "\"EMPTY\", value = 0", "query `Queue`: the number `0` is used twice"],
];

#[test]
fn a_mistake_is_an_error_that_names_its_entry() {
    for [right, wrong, expected] in MISTAKES {
        assert!(DESCRIPTION.contains(right), "the description has no {right}");
        let error = generate(&DESCRIPTION.replacen(right, wrong, 1)).expect_err(wrong).to_string();
        assert!(error.starts_with(expected), "{wrong} gives: {error}");
    }
}
