fn main() {
    offload_kernel::ptx_asm!("bar.sync 0;");
}
