use offload_kernel::prelude::*;

fn plain_array() -> f32 {
    let tile: &[f32; 4] = block::shared();
    tile[0]
}

fn sent_to_another_thread() {
    let slot: &'static Slot<u32> = block::shared();
    send(slot);
}

fn send(_: impl Send) {}

fn main() {}
