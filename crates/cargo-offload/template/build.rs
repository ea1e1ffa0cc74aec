fn main() {
    offload_build::kernels();
}
