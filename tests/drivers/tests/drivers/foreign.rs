//! Other compilers' code, through the safe API.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::mpsc;

use offload::{Access, Device, ErrorKind, Grid, Program, Queue, Result};
use offload_stand_in::{Api, Driver, controls};

use crate::faults::{CLEAN_UP, fail_each_call};
use crate::queue_on;
use crate::samples::{bundle, code_object, cubin, cubin_taking, fatbin, offload_binary};

/// What the samples' machine code does, as their PTX does. The constructors leave 23 in `state` if they run in order, and the
/// destructor counts in `unloads`.
const TWIN: &str = r#"
    #define KERNEL(name, symbol, body) \
        static unsigned run_##name(const char *arguments) { body; return 0; } \
        const struct { void *run; long scratch; } name __asm__(symbol) = { run_##name, 0 };
    typedef void (*Function)(void);
    int state, *unloads;
    static void early(void) { state = 2; }
    static void late(void) { state = 10 * state + 3; }
    static void end(void) { if (unloads) ++*unloads; }
    Function __init_array_object_late_a_1000 = late, __init_array_object_early_a_200 = early;
    Function __fini_array_object_end_a_1 = end;
    Function *__init_array_start, *__init_array_end, *__fini_array_start, *__fini_array_end;

    struct __attribute__((packed)) Scale { float a; int padding; float *y; short n; };
    KERNEL(scale, "scale", const struct Scale *s = (void *)arguments; s->y[s->n] *= s->a + state)
    KERNEL(a, "nvptx$device$init", for (Function *f = __init_array_start; f < __init_array_end; f++) (*f)())
    KERNEL(b, "nvptx$device$fini", for (Function *f = __fini_array_start; f < __fini_array_end; f++) (*f)())
    KERNEL(c, "amdgcn.device.init", early(); late())
    KERNEL(d, "amdgcn.device.fini", end())
"#;

type Scale = (f32, *mut f32, u16);

fn ptx(version: &str, target: &str, more: &str) -> Vec<u8> {
    format!(
        ".version {version}\n.target {target}\n.address_size 64\n{}{more}",
        include_str!("scale.ptx")
    )
    .into()
}

fn twin() -> Vec<u8> {
    compile(TWIN)
}

fn compile(source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.c"), source).unwrap();
    let mut cc = Command::new("cc");
    cc.current_dir(&folder).args(["-shared", "-fPIC", "-o", "k.so", "k.c"]);
    assert!(cc.status().expect("a C compiler").success());
    fs::read(folder.path().join("k.so")).unwrap()
}

fn start(driver: Driver, ordinal: usize) -> Queue {
    (controls().set_twin)(&twin());
    queue_on(driver, ordinal)
}

fn load(queue: &Queue, code: &[u8]) -> Result<Program> {
    // SAFETY: the twin is what runs.
    unsafe { Program::load(queue.device(), code) }
}

/// What `scale` multiplies by when it is given 2.
fn factor(queue: &Queue, program: &Program) -> Result<f32> {
    let mut y = queue.upload(&[1.0; 2])?;
    // SAFETY: that is the kernel's signature, and the index is within the buffer.
    queue.launch(&unsafe { program.bind::<Scale>("scale") }?, Grid::new(1, 1), (2.0, &mut y, 1))?;
    Ok(queue.download(&y)?[1])
}

fn with_constructors(driver: Driver) -> Vec<u8> {
    match driver.api {
        Api::Cuda => ptx("7.0", "sm_70", include_str!("constructors.ptx")),
        Api::Hip => code_object("gfx1201", &["amdgcn.device.init", "amdgcn.device.fini"]),
    }
}

#[test]
fn every_format_loads_and_a_binding_of_the_wrong_size_is_refused() {
    Driver::each(&[Driver::CUDA_12, Driver::CUDA_13, Driver::HIP_6], |driver| {
        let queue = start(driver, 0);
        let (ptx, amd) = (ptx("7.0", "sm_70", ""), code_object("gfx90a:xnack-", &[]));
        let (cubins, wrong) = ([80, 90].map(cubin), code_object("gfx90a:xnack+", &[]));
        let fatbin = fatbin(&[(80, &cubins[0]), (90, &cubins[1])]);
        let all: [&[u8]; 4] = [&wrong, &cubin(75), &amd, &ptx];
        let mut files = vec![bundle(&all), offload_binary(2, &all)];
        files.push(all.map(|code| offload_binary(1, &[code])).concat());
        match driver {
            Driver::HIP_6 => files.push(amd),
            _ => {
                files.extend([ptx, fatbin, cubins[usize::from(driver == Driver::CUDA_13)].clone()])
            }
        }
        for file in files {
            let program = load(&queue, &file).unwrap();
            assert_eq!(factor(&queue, &program).unwrap(), 2.0);
            // SAFETY: it is refused.
            let error = unsafe { program.bind::<(f32, *mut f32)>("scale") }.unwrap_err();
            assert_eq!(error.to_string(), "`scale` takes 18 bytes of arguments, not 16");
        }
    });
}

#[test]
fn the_host_takes_its_own_code_from_a_container_and_refuses_it_cut_short() {
    let (queue, twin) = (Device::host().unwrap().queue().unwrap(), twin());
    let program = load(&queue, &offload_binary(2, &[&cubin(80), &twin])).unwrap();
    assert_eq!(factor(&queue, &program).unwrap(), 2.0);
    assert_eq!(load(&queue, &twin[..twin.len() / 2]).unwrap_err().kind(), ErrorKind::InvalidImage);
}

#[test]
fn the_best_match_is_chosen() {
    Driver::each(&Driver::LATEST, |driver| {
        let (queue, best) = (start(driver, 1), with_constructors(driver));
        let worse = [crate::samples::ptx("7.0", "sm_52", ""), code_object("gfx12-generic", &[])];
        for codes in [[&*best, &worse[0], &worse[1]], [&worse[0], &worse[1], &best]] {
            assert_eq!(factor(&queue, &load(&queue, &bundle(&codes)).unwrap()).unwrap(), 25.0);
        }
    });
}

#[test]
fn constructors_run_in_order_and_destructors_at_the_end() {
    static UNLOADS: AtomicU32 = AtomicU32::new(0);
    Driver::each(&Driver::LATEST, |driver| {
        let queue = start(driver, 1);
        let program = load(&queue, &with_constructors(driver)).unwrap();
        assert_eq!(factor(&queue, &program).unwrap(), 25.0);
        // SAFETY: the twin runs on the host, so it can write through that pointer.
        let mut pointer = unsafe { program.global::<usize>("unloads") }.unwrap();
        queue.upload_into(&mut pointer, &[UNLOADS.as_ptr().expose_provenance()]).unwrap();
        assert_eq!(UNLOADS.load(SeqCst), 0);
        // The unloading is put off while other work is unfinished, but the destructors are not.
        let (other, (release, released)) = (queue.device().queue().unwrap(), mpsc::channel::<()>());
        other.call(move || _ = released.recv()).unwrap();
        drop((program, pointer));
        assert_eq!(UNLOADS.load(SeqCst), 1);
        drop(release);
        queue.device().trim().unwrap();
        assert_eq!(UNLOADS.load(SeqCst), 1);
    });
}

#[test]
fn each_call_of_a_load_fails_in_turn() {
    Driver::each(&Driver::LATEST, |driver| {
        let queue = start(driver, 1);
        let code = match driver.api {
            Api::Cuda => {
                String::from_utf8(with_constructors(driver)).unwrap().replace("$fini", "").into()
            }
            Api::Hip => code_object("gfx1201", &["amdgcn.device.init"]),
        };
        fail_each_call(999, &CLEAN_UP, || load(&queue, &code)?.kernel("scale").map(drop));
    });
}

#[test]
fn ptx_that_is_too_new_gives_way_or_is_explained() {
    Driver::each(&[Driver::CUDA_12], |driver| {
        let (queue, new) = (start(driver, 0), ptx("9.0", "sm_80", ""));
        load(&queue, &bundle(&[&new, &ptx("7.0", "sm_70", "")])).unwrap();
        let error = load(&queue, &new).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::IncompatibleImage);
        assert_eq!(
            error.to_string(),
            "loading a program on cuda:0: the CUDA 12.0 driver refused PTX 9.0 for sm_80: \
             cuModuleLoadDataEx failed with error 222 (STAND_IN_ERROR)\n\
             fatal: unsupported .version 9.0"
        );
    });
}

#[test]
fn code_that_is_cut_short_or_for_another_chip_never_reaches_the_driver() {
    Driver::each(&[Driver::CUDA_12, Driver::HIP_6], |driver| {
        let queue = start(driver, 1);
        (controls().restart)(None);
        for whole in [cubin(86), code_object("gfx1100", &[]), fatbin(&[(86, &cubin(86))])] {
            let error = load(&queue, &whole[..whole.len() - 9]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidImage);
        }
        let error =
            load(&queue, &bundle(&[&cubin(90), &code_object("gfx11-generic", &[])])).unwrap_err();
        let (id, arch) = (queue.device().info().id(), &queue.device().info().arch);
        let text = format!(
            "has a cubin for sm_90, a code object for gfx11-generic, and {id} needs code for {arch}"
        );
        assert!(
            error.kind() == ErrorKind::IncompatibleImage && error.to_string().contains(&text),
            "{error}"
        );
        assert!(!(controls().calls)().iter().any(|call| call.contains("Module")));
    });
}

/// On `sm_90`, `ptxas` puts a parameter that is aligned to 32 where C puts one that is aligned to 16.
#[test]
fn a_cubin_gets_each_parameter_from_where_c_has_it() {
    const COPIER: &str = "
        static unsigned run(const char *arguments) {
            **(unsigned **)arguments = *(unsigned *)(arguments + 16);
            return 0;
        }
        const struct { void *run; long scratch; } scale = { run, 0 };";
    Driver::each(&[Driver::CUDA_13], |driver| {
        (controls().set_twin)(&compile(COPIER));
        let queue = queue_on(driver, 0);
        let word_copied = |parameters, bytes| {
            let mut seen = queue.zeroed::<u32>(1)?;
            let mut arguments: [u64; 32] = std::array::from_fn(|word| word as u64);
            arguments[0] = seen.as_ptr().addr() as u64;
            let kernel = load(&queue, &cubin_taking(90, parameters))?.kernel("scale")?;
            let (start, uses) = (arguments.as_ptr().cast(), [Access::write(&mut seen)]);
            // SAFETY: the twin writes one word through the first parameter.
            unsafe { queue.launch_raw(&kernel, Grid::new(1, 1), start, bytes, uses) }?;
            Result::<_>::Ok(queue.download(&seen)?[0])
        };
        let one = [0..8, 16..48];
        assert_eq!([48, 64].map(|bytes| word_copied(&one, bytes).unwrap()), [2, 4]);
        assert_eq!(word_copied(&one, 40).unwrap_err().kind(), ErrorKind::SignatureMismatch);

        let two = [0..8, 16..48, 48..80];
        assert_eq!(word_copied(&two, 80).unwrap(), 2);
        let error = word_copied(&two, 96).unwrap_err().to_string();
        assert!(error.contains("could be laid out in several ways"), "{error}");
    });
}
