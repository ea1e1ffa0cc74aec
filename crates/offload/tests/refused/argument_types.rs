use offload::{Buffer, Grid, In, Kernel, Named, Out, Queue};

type Saxpy = Kernel<(f32, In<f32>, Out<f32>)>;

fn wrong_scalar(queue: &Queue, saxpy: &Saxpy, x: &Buffer<f32>, y: &mut Buffer<f32>) {
    let _ = queue.launch(saxpy, Grid::cover(1), (3.0f64, x, y));
}

fn wrong_element(queue: &Queue, saxpy: &Saxpy, x: &Buffer<u32>, y: &mut Buffer<f32>) {
    let _ = queue.launch(saxpy, Grid::cover(1), (3.0, x, y));
}

fn shared_output(queue: &Queue, saxpy: &Saxpy, x: &Buffer<f32>, y: &Buffer<f32>) {
    let _ = queue.launch(saxpy, Grid::cover(1), (3.0, x, y));
}

fn host_slice(queue: &Queue, saxpy: &Saxpy, x: &[f32], y: &mut Buffer<f32>) {
    let _ = queue.launch(saxpy, Grid::cover(1), (3.0, x, y));
}

fn too_few(queue: &Queue, saxpy: &Saxpy, x: &Buffer<f32>) {
    let _ = queue.launch(saxpy, Grid::cover(1), (3.0, x));
}

#[derive(offload_kernel::Parameter)]
struct Totals<'a> {
    sums: &'a [offload_kernel::Slot<f32>],
}

fn shared_struct(queue: &Queue, add: &Kernel<(Named<Totals<'static>>,)>, sums: Buffer<f32>) {
    let _ = queue.launch(add, Grid::cover(1), (&TotalsArguments { sums },));
}

fn main() {}
