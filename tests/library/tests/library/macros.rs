//! The macros take source to mean what rustc takes it to mean.

use offload::{Grid, In, Kernel, Out, Result};
use offload_kernel::{KernelDescriptor, Slot};
use offload_library_tests::{fragments, shadows};
use offload_test_support::start;

fn written_by<const N: usize>(kernel: fn() -> KernelDescriptor<(Out<u32>,)>) -> Result<Vec<u32>> {
    let (device, queue) = start();
    let mut y = queue.zeroed(N)?;
    queue.launch(&device.kernel(kernel)?, Grid::new(1, 1), (&mut y,))?;
    queue.download(&y)
}

#[test]
fn fragments_in_a_body_keep_their_meaning() -> Result<()> {
    let mut expected = [0; 15];
    fragments::natively(Slot::from_mut_slice(&mut expected));
    assert_eq!(expected, [6, 3, 5, 4, 0, 5, 6, 9, 2, 8, 1, 1, 4, 6, 10]);
    assert_eq!(written_by::<15>(fragments::in_a_body)?, expected);
    assert_eq!(written_by::<15>(fragments::in_an_instance)?, expected);
    assert_eq!(written_by::<1>(fragments::in_an_item)?, [6]);
    Ok(())
}

#[test]
fn fragments_in_options_and_parameters_keep_their_meaning() -> Result<()> {
    type Head = ([u8; 6], In<[u16; 6]>, [u32; 2], Out<u32>);
    let (device, _) = start();
    let head: Kernel<Head> = device.kernel(fragments::in_a_head)?;
    assert_eq!(head.block(), Some([6, 4, 1]));
    let instance: Kernel<([u16; 2], [u8; 6])> = device.kernel(fragments::in_arguments)?;
    assert_eq!(instance.block(), Some([18, 7, 2]));
    let lengths: Kernel<([u8; 22],)> = device.kernel(fragments::in_a_length)?;
    assert_eq!(lengths.block(), Some([22, 1, 1]));
    assert_eq!(fragments::in_a_shape().block(), Some([4, 2, 1]));
    assert_eq!(fragments::in_options().block(), Some([3, 1, 1]));
    Ok(())
}

#[test]
fn fragments_in_a_macro_call_keep_their_meaning() {
    let instance: KernelDescriptor<([u8; 6],)> = fragments::in_an_input();
    assert_eq!(instance.block(), Some([6, 1, 1]));
    let named: KernelDescriptor<([u8; 6],)> = fragments::in_a_macros_name();
    assert_eq!(named.block(), Some([4, 1, 1]));
}

#[test]
fn a_generic_constant_keeps_its_type_in_a_block() {
    assert_eq!(fragments::narrow().block(), Some([64, 4, 1]));
}

#[test]
fn fragments_in_a_global_keep_their_meaning() -> Result<()> {
    let (device, queue) = start();
    assert_eq!(queue.download(&device.global(&fragments::IN_A_VALUE)?)?, [6; 6]);
    assert_eq!(queue.download(&device.global(&fragments::IN_AN_ITEM)?)?, [8]);
    Ok(())
}

#[test]
fn fragments_in_a_struct_keep_their_meaning() {
    let [in_a_field, written_out] = fragments::takes_structs().params() else { panic!() };
    assert_eq!(in_a_field.fingerprint(), written_out.fingerprint());
}

#[test]
fn a_body_and_a_globals_value_may_nest_deeply() -> Result<()> {
    assert_eq!(written_by::<1>(fragments::nested::deep_body)?, [8]);
    Ok(())
}

#[test]
fn a_signature_has_the_types_that_the_names_stand_for() -> Result<()> {
    let (device, queue) = start();
    let _: Kernel<(In<shadows::own::Slot<u32>>,)> = device.kernel(shadows::own::read)?;
    let _: Kernel<(Out<u64>,)> = device.kernel(shadows::number::write)?;
    let mut y = queue.zeroed::<[u32; 4]>(2)?;
    queue.launch(&device.kernel(shadows::alias::fill)?, Grid::new(1, 1), (&mut y,))?;
    assert_eq!(queue.download(&y)?, [[7; 4], [0; 4]]);
    Ok(())
}

#[test]
fn an_expansion_uses_none_of_the_authors_names() -> Result<()> {
    use shadows::paths::{Amount, TOTAL, add};
    let (device, queue) = start();
    queue.launch(&device.kernel(add)?, Grid::new(1, 1), (Amount(1 << 41),))?;
    assert_eq!(queue.download(&device.global(&TOTAL)?)?, [3 << 40]);
    Ok(())
}
