//! Variables, and code that is loaded at run time.

use offload::{Access, Device, ErrorKind, Grid, In, Out, Program, Result};
use offload_runtime_tests::{WEIGHTS, panic_at, step, weigh};

use crate::common::{FOREIGN, Offset};

/// A second copy of this package's program, with variables of its own.
fn reload(device: &Device) -> Result<Program> {
    // SAFETY: the build made the image.
    unsafe { Program::load(device, step().image()) }
}

#[test]
fn a_variable_is_a_buffer_that_is_ordered_against_its_kernels() -> Result<()> {
    let (device, queue) = crate::start();
    let (other, weigh, mut sum) = (device.queue()?, device.kernel(weigh)?, queue.zeroed(1)?);
    assert_eq!(queue.download(&device.global(&WEIGHTS)?)?, [1, 2, 3, 4]);
    let (mut weights, release) = (device.global(&WEIGHTS)?, crate::hold(&other));
    other.fill(&mut weights, 10)?;
    queue.launch(&weigh, Grid::cover(1), (&mut sum,))?;
    drop(release);
    assert_eq!(other.download(&weights)?, [11, 10, 10, 10]);
    assert_eq!(other.download(&sum)?, [40]);

    let twin = device.global(&WEIGHTS)?;
    for aliased in [
        queue.copy(&mut weights, &twin),
        queue.launch(&weigh, Grid::cover(1), (&mut weights,)),
        queue.launch(&device.kernel(step)?, Grid::cover(4), (0, &twin, &mut weights)),
    ] {
        assert_eq!(aliased.unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
    Ok(())
}

#[test]
fn a_variable_and_work_in_flight_keep_a_program_loaded() -> Result<()> {
    let (device, queue) = crate::start();
    let (program, mut sum) = (reload(&device)?, queue.zeroed(1)?);
    // SAFETY: these are the variable's type and the kernels' signatures.
    let (weights, weigh, panic_at) = unsafe {
        drop(program.global::<u32>(WEIGHTS.name())?);
        (
            program.global::<u32>(WEIGHTS.name())?,
            program.bind::<(Out<u32>,)>(weigh().name())?,
            reload(&device)?.bind::<([usize; 3],)>(panic_at().name())?,
        )
    };
    let release = crate::hold(&queue);
    queue.launch(&weigh, Grid::cover(1), (&mut sum,))?;
    queue.launch(&panic_at, Grid::cover(1), ([0; 3],))?;
    drop((program, weigh, panic_at, release));
    let error = queue.sync().unwrap_err();
    assert_eq!(error.kernel_panic().unwrap().message(), "this is the place");
    device.trim()?;
    assert_eq!((queue.download(&sum)?, queue.download(&weights)?), (vec![10], vec![2, 2, 3, 4]));
    Ok(())
}

#[test]
fn a_wrong_name_size_or_image_is_an_error_that_says_so() -> Result<()> {
    let (device, _) = crate::start();
    let (program, image) = (reload(&device)?, step().image());
    assert_eq!(program.kernel(step().name())?, program.kernel(step().name())?);
    // SAFETY: each call is refused.
    let errors = unsafe {
        [
            (program.kernel(WEIGHTS.name()).unwrap_err(), "WEIGHTS` is a variable, not a kernel"),
            (program.global::<u8>(step().name()).unwrap_err(), "step` is a kernel, not a variable"),
            (program.kernel("absent").unwrap_err(), "the program has no kernel `absent`"),
            (program.kernel("step").unwrap_err(), &format!("`step`; it has `{}`", step().name())),
            (program.global::<[u8; 3]>(WEIGHTS.name()).unwrap_err(), "not an array of `[u8; 3]`"),
            (
                program.bind::<(u32, In<u32>)>(step().name()).unwrap_err(),
                "takes 40 bytes of arguments, not 24",
            ),
            (Program::load(&device, &image[..image.len() / 2]).unwrap_err(), "image is damaged"),
            (Program::load(&device, &[]).unwrap_err(), "the code is empty"),
        ]
    };
    for (error, text) in errors {
        assert!(error.to_string().contains(text), "{error}");
    }
    Ok(())
}

#[test]
fn a_foreign_kernel_is_bound_once_or_launched_raw() -> Result<()> {
    #[repr(C)]
    struct Arguments(*const i32, *mut i32, u16);

    let device = Device::host()?;
    let queue = device.queue()?;
    let (from, mut to) = (queue.upload(&[1, 2, 3])?, queue.zeroed(3)?);
    // SAFETY: the code is well formed, `bias` is an `int`, and every launch is within its buffers.
    unsafe {
        let program = Program::load(&device, &FOREIGN)?;
        queue.launch(&program.bind::<Offset>("offset")?, Grid::new(3, 1), (&from, &mut to, 2))?;
        assert_eq!(queue.download(&to)?, [101, 102, 0]);

        let (kernel, mut bias) = (program.kernel("offset")?, program.global::<i32>("bias")?);
        let arguments = Arguments(from.as_ptr(), to.as_ptr(), 3);
        for size in [18, size_of::<Arguments>()] {
            queue.fill(&mut bias, size as i32)?;
            let buffers = [Access::read(&from), Access::write(&mut to)];
            queue.launch_raw(
                &kernel,
                Grid::new(3, 1),
                (&raw const arguments).cast(),
                size,
                buffers,
            )?;
            assert_eq!(device.queue()?.download(&to)?, [1, 2, 3].map(|n| n + size as i32));
        }
        let error = program.kernel("bias").unwrap_err();
        assert_eq!(error.to_string(), "`bias` is a variable, not a kernel");
        assert_eq!(program.global::<u8>("stdout").unwrap_err().kind(), ErrorKind::NotFound);
    }
    Ok(())
}
