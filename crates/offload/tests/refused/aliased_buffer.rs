use offload::{Buffer, Grid, In, Kernel, Out, Queue};

fn input_and_output(queue: &Queue, copy: &Kernel<(In<f32>, Out<f32>)>, mut x: Buffer<f32>) {
    let _ = queue.launch(copy, Grid::cover(1), (&x, &mut x));
}

fn two_outputs(queue: &Queue, swap: &Kernel<(Out<f32>, Out<f32>)>, mut x: Buffer<f32>) {
    let _ = queue.launch(swap, Grid::cover(1), (&mut x, &mut x));
}

fn main() {}
