//! One instance of each of the algorithms' kernels, over a few tiles. Their own tests have no GPU code in a debug build.

use offload::Result;
use offload_algorithms::prelude::*;

use offload_test_support::start;

offload::kernels!();

/// A stand-in for HIP would run the host's code, which has other sorts.
#[test]
#[cfg(not(offload_device))]
#[ignore = "slow; run by `cargo xtask vendor-checks`"]
fn again_as_ptx() {
    offload_stand_in::Driver::run_again_on(&[offload_stand_in::Driver::CUDA_13]);
}

fn numbers() -> Vec<u32> {
    (0..9001).map(|at| Random::new(1).u32(at)).collect()
}

#[test]
fn chains_keep_their_order() -> Result<()> {
    let (queue, x) = (start().1, numbers());
    // It keeps the earlier number's upper half, and adds the lower halves.
    let join = |a: u32, b: u32| (a & !0xffff) | (a.wrapping_add(b) & 0xffff);
    let there = queue.upload(&x)?;
    let running = x[1..].iter().scan(x[0], |total, &next| {
        *total = join(*total, next);
        Some(*total)
    });
    assert!(queue.download(&queue.iter(&there).scan(join)?)?[1..].iter().copied().eq(running));
    let odd = queue.download(&queue.iter(&there).filter(|it| it % 2 == 1).collect()?)?;
    assert!(odd.iter().eq(x.iter().filter(|it| *it % 2 == 1)));
    let last = |a, b| if b == 0 { a } else { b };
    assert_eq!(queue.iter(&there).reduce(0, last)?, x[x.len() - 1]);
    let counts = queue.download(&queue.iter(&there).map(|it| it % 2).histogram(2)?)?;
    assert_eq!(counts, [x.len() - odd.len(), odd.len()]);
    Ok(())
}

#[test]
fn sorts_are_stable() -> Result<()> {
    let (queue, mut x) = (start().1, numbers());
    let there = queue.upload(&x)?;
    x.sort_by_key(|it| *it as u16);
    // As PTX its blocks run side by side, and look back at each other's posts in many orders.
    for _ in 0..if queue.device().info().platform == "opencl" { 3 } else { 300 } {
        let mut by_key = queue.copied(&there)?;
        queue.sort_by_key(&mut by_key, |it| *it as u16)?;
        assert!(queue.download(&by_key)? == x);
    }
    let mut by_order = queue.copied(&there)?;
    queue.sort_by(&mut by_order, |one, other| (*one as u16).cmp(&(*other as u16)))?;
    assert!(queue.download(&by_order)? == x);
    Ok(())
}

/// On a GPU, that item's lane is the one that would read the first tile's post.
#[test]
fn a_panic_names_its_chain_briefly_and_ends_each_wait() -> Result<()> {
    let queue = start().1;
    queue.range(0..20_000).map(|at| (1000 / at.abs_diff(4320)) as u32).scan(u32::wrapping_add)?;
    let error = queue.sync().unwrap_err().to_string();
    assert!(
        error.contains("scan<Map<Numbers, algorithms::") && error.contains("divide by zero"),
        "{error}"
    );
    Ok(())
}
