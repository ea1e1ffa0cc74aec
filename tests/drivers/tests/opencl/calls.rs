//! What the backend asks of a GPU's driver, and what it refuses to.

use std::mem::MaybeUninit;
use std::sync::mpsc;

use offload_core::abi::spirv::{self, Contents, Module, Need};
use offload_core::image::{Entry, Image, KernelInfo, Param, ParamKind, SPIRV_TRIPLE, TypeInfo};
use offload_core::{Address, Device, ErrorKind, Kernel, Launch, MemoryKind, Queue, Result};

use crate::fake;

fn open(ordinal: usize) -> Box<dyn Device> {
    let platform = offload_opencl::platform().unwrap();
    platform.open(&platform.devices().unwrap()[ordinal]).unwrap()
}

/// A kernel that takes a value of that size and a slice.
fn info(value_bytes: usize) -> KernelInfo {
    let (mut info, ty) = (KernelInfo::new("path::k", "k"), TypeInfo::new("T", value_bytes, 8, 0));
    info.params.push(Param::new("value", ParamKind::Value, 0, ty.clone()));
    info.params.push(Param::new("slice", ParamKind::Slots, value_bytes, ty));
    info
}

/// Looks up a kernel whose flat modules have these words for their code, and these needs. Another
/// kernel of its program must work even so.
fn look_up(
    device: &dyn Device,
    info: &KernelInfo,
    forms: &[(&str, &[Need])],
) -> Result<Box<dyn Kernel>> {
    let mut contents = Contents::default();
    for (symbol, forms) in [("k", forms), ("other", &[("fine", &[][..])])] {
        let mut kernel = spirv::Kernel::default();
        (kernel.symbol, kernel.refusal) =
            (symbol.into(), forms.is_empty().then(|| "it recurses".into()));
        for (code, needs) in forms {
            let mut module = Module::default();
            (module.code, module.needs) = (contents.add_bytes(code.as_bytes()), needs.to_vec());
            (module.is_flat, module.dynamic_shared_padding) = (true, 1);
            module.shared_bytes = info.shared_bytes * usize::from(symbol == "k");
            kernel.modules.push(module);
        }
        contents.kernels.push(kernel);
    }
    let code = contents.to_bytes();
    let image = Image::new(Default::default(), vec![Entry::new(SPIRV_TRIPLE, spirv::ARCH, &code)]);
    fake::calls();
    // SAFETY: this driver runs nothing.
    unsafe {
        let program = device.load(&image)?;
        assert_eq!(fake::calls(), [""; 0], "nothing is built before it is wanted");
        program.kernel(&KernelInfo::new("other", "other")).unwrap();
        fake::calls();
        program.kernel(info)
    }
}

#[test]
fn a_kernel_that_cannot_run_is_an_error_for_it_alone() {
    fake::with("no-f64,mesa", || {
        let refusal = |ordinal, info: &KernelInfo, forms: &[(&str, &[Need])]| {
            let error = look_up(&*open(ordinal), info, forms).err().unwrap();
            let start = format!("opencl:{ordinal} cannot run the kernel `path::k`: ");
            (error.kind(), error.to_string().strip_prefix(&start).unwrap().to_owned())
        };
        let (plain, mut large, mut wide, mut wider) = (info(8), info(8), info(8), info(8));
        (large.shared_bytes, wide.block, wider.block) =
            (64 << 10, Some([32, 9, 1]), Some([1024, 1, 1]));
        let fine: &[(&str, &[Need])] = &[("fine", &[])];
        for (ordinal, info, forms, reason) in [
            (0, &plain, &[][..], "it recurses"),
            (
                0,
                &plain,
                &[("fine", &[Need::Singles, Need::Doubles][..])],
                "it uses `f64`, which this device lacks",
            ),
            (
                0,
                &plain,
                &[("fine", &[Need::WideAtomics])],
                "it uses atomics of 64 bits, which this device lacks",
            ),
            (
                1,
                &plain,
                &[("fine", &[Need::Singles])],
                "it uses `f32`, which this device cannot compute exactly",
            ),
            (0, &info(1992), fine, "its arguments take 2008 bytes, and this device allows 2000"),
            (0, &large, fine, "it needs 65536 bytes of shared memory, and this device has 64512"),
            (
                0,
                &plain,
                &[("fat.", &[])],
                "it needs 68977 bytes of shared memory, and this device has 64512",
            ),
            (0, &wide, fine, "its block has 288 threads, and this device allows it 256"),
            (0, &wider, fine, "its block has 1024 threads, and this device allows it 512"),
        ] {
            assert_eq!(refusal(ordinal, info, forms), (ErrorKind::Unsupported, reason.into()));
        }
        let log = "clBuildProgram failed with error -11 (CL_BUILD_PROGRAM_FAILURE)\nerror: the compiler gave up";
        assert_eq!(refusal(0, &plain, &[("bad.", &[])]), (ErrorKind::InvalidImage, log.into()));
        look_up(&*open(0), &info(1984), fine).unwrap();
    });
}

#[test]
fn a_device_builds_the_first_form_that_it_can_run_with_its_own_options() {
    fake::with("good,narrow,pocl,lockstep,cpu", || {
        let exact = "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt";
        let large = format!("{exact} -cl-intel-greater-than-4GB-buffer-required");
        for (ordinal, form, options) in
            [(0, "fast", &*large), (1, "slow", &large), (2, "slow", "-cl-std=CL3.0")]
        {
            look_up(&*open(ordinal), &info(8), &[("fast", &[Need::Lanes]), ("slow", &[])]).unwrap();
            let build = format!("build {form} {options}");
            assert_eq!(fake::calls(), [&*build, "reach 4201 4", "reach 4200 4", "reach 4202 4"]);
        }
        look_up(&*open(0), &info(8), &[("bad.", &[]), ("slow", &[])]).unwrap();
        for (ordinal, form) in [(0, "fast"), (3, "slow"), (4, "slow")] {
            let forms = [("fast", &[Need::IndependentGroups][..]), ("slow", &[])];
            look_up(&*open(ordinal), &info(8), &forms).unwrap();
            assert!(fake::calls()[0].starts_with(&format!("build {form}")), "on {ordinal}");
        }
    });
}

fn launch(
    queue: &dyn Queue,
    kernel: &dyn Kernel,
    Address(start): Address,
    len: u64,
) -> Vec<String> {
    let bytes = [7, start, len].map(u64::to_ne_bytes).concat();
    let arguments = Vec::from_iter(bytes.into_iter().map(MaybeUninit::new));
    // SAFETY: this driver runs nothing.
    unsafe { queue.launch(kernel, &Launch::new([3, 5, 7], [4, 2, 2], &arguments)) }.unwrap();
    fake::calls()
}

fn allocate(device: &dyn Device, bytes: usize) -> Result<Address> {
    // SAFETY: the size is not 0.
    unsafe { device.allocate(MemoryKind::Device, bytes) }
}

#[test]
fn a_launch_sets_only_what_may_have_changed() {
    const LAUNCH: &str = "launch 48 5 7 in 16 1 1";
    fake::with("good", || {
        let device = open(0);
        let (queue, memory) = (device.queue().unwrap(), allocate(&*device, 64).unwrap());
        let kernel = look_up(&*device, &info(8), &[("fine", &[])]).unwrap();
        let launch = |len| launch(&*queue, &*kernel, memory, len);
        assert_eq!(launch(1).iter().filter(|call| !call.starts_with(['b', 'r'])).count(), 10);
        assert_eq!(launch(1), ["value 0", "value 4", LAUNCH]);
        assert_eq!(launch(0), ["value 0", "address 1", "value 2", "value 4", LAUNCH]);
        launch(1);

        // The address may now be in another allocation.
        allocate(&*device, 64).unwrap();
        let with_addresses = ["value 0", "address 1", "address 3", "value 4", LAUNCH];
        assert_eq!(launch(1), with_addresses);
        queue.wait(queue.submitted()).unwrap();
        assert_eq!(launch(1), ["marker", "value 0", "value 4", &format!("{LAUNCH} with an event")]);
        queue.wait(queue.submitted()).unwrap();
        assert_eq!(fake::calls(), [""; 0]);

        // Another library's memory may change unseen.
        launch(1);
        let foreign = || self::launch(&*queue, &*kernel, Address(memory.0 + 64), 1);
        assert_eq!([foreign(), foreign()], [["value 0", "address 1", "value 4", LAUNCH]; 2]);
    });
}

#[test]
fn with_svm_a_kernel_is_told_of_every_allocation() {
    fake::with("svm", || {
        let device = open(0);
        let (queue, memory) = (device.queue().unwrap(), allocate(&*device, 64).unwrap());
        let kernel = look_up(&*device, &info(8), &[("fine", &[])]).unwrap();
        let told =
            || launch(&*queue, &*kernel, memory, 1).into_iter().find(|it| it.starts_with("reach"));
        // The other is the queue's panic record.
        assert_eq!([told().as_deref(), told().as_deref()], [Some("reach 11b6 16"), None]);
        let more = allocate(&*device, 64).unwrap();
        assert_eq!((more.0 % 256, told().as_deref()), (0, Some("reach 11b6 24")));
        // SAFETY: nothing uses it.
        unsafe { device.free(MemoryKind::Device, more, 64) }.unwrap();
        assert_eq!(told().as_deref(), Some("reach 11b6 16"));
    });
}

#[test]
fn behind_a_host_function_intels_gpu_is_told_of_every_allocation_and_copies_nothing_early() {
    fake::with("good", || {
        let device = open(0);
        let (queue, memory) = (device.queue().unwrap(), allocate(&*device, 64).unwrap());
        let kernel = look_up(&*device, &info(8), &[("fine", &[])]).unwrap();
        let (finish, finished) = mpsc::channel::<()>();
        queue.call(Box::new(move || _ = finished.recv())).unwrap();
        assert!(launch(&*queue, &*kernel, memory, 1).contains(&"reach 11b6 16".into()));
        // SAFETY: this driver runs no kernel, and makes each copy before it returns.
        unsafe {
            queue.upload(memory, [0].as_ptr(), 1).unwrap();
            device.free(MemoryKind::Device, memory, 64).unwrap();
        }
        assert_eq!(fake::calls(), [""; 0]);
        drop(finish);
        while fake::calls() != ["free"] {
            std::thread::yield_now();
        }
    });
}

#[test]
fn only_intels_gpus_allocate_beyond_the_stated_limit() {
    fake::with("good,mesa", || {
        allocate(&*open(0), 5 << 30).unwrap();
        assert_eq!(fake::calls(), ["allocate 10001 800000"]);
        for (ordinal, bytes) in [(0, 17 << 30), (1, 5 << 30)] {
            assert_eq!(
                allocate(&*open(ordinal), bytes).unwrap_err().kind(),
                ErrorKind::OutOfMemory
            );
        }
    });
}

#[test]
fn a_command_that_fails_loses_the_device_and_drops_later_functions() {
    for (platforms, is_seen_by_a_function) in [("waited", false), ("called", true)] {
        fake::with(platforms, || {
            let device = open(0);
            let (queue, other) = (device.queue().unwrap(), device.queue().unwrap());
            // SAFETY: the memory is never freed.
            let fill = unsafe { queue.fill(allocate(&*device, 4).unwrap(), &[1], 4) }.unwrap();
            fake::fault();
            if is_seen_by_a_function {
                let (send, received) = mpsc::channel();
                _ = queue.call(Box::new(move || send.send(()).unwrap()));
                received.recv().unwrap_err();
            }
            let error = queue.wait(fill).unwrap_err();
            assert!(fake::calls().contains(&"wait".into()), "the fill may still be running");
            let message =
                "the device is lost: a command failed with error -5 (CL_OUT_OF_RESOURCES)";
            assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::DeviceLost, message));
            let later = [
                queue.is_complete(fill).err(),
                other.call(Box::new(|| {})).err(),
                device.queue().err(),
            ];
            assert_eq!(later.map(|error| error.unwrap().kind()), [ErrorKind::DeviceLost; 3]);
        });
    }
}

#[test]
fn foreign_code_that_the_device_cannot_take_is_refused_before_a_build() {
    use crate::spirv_samples::{bytes, module};
    fake::with("no-f64", || {
        let (mut newer, mut doubles) = (module(), module());
        newer.header.as_mut().unwrap().set_version(1, 5);
        doubles.capabilities[2].operands[0] = rspirv::spirv::Capability::Float64.into();
        for (code, reason) in [
            (bytes(&newer), "the code is SPIR-V 1.5, and opencl:0 takes up to 1.4"),
            (bytes(&doubles), "the code uses `f64`, which opencl:0 lacks"),
            (b".version 7.0 .target sm_80".into(), "has PTX for sm_80, and opencl:0 needs SPIR-V"),
            (bytes(&module())[..400].into(), "the SPIR-V module is damaged"),
        ] {
            // SAFETY: this driver runs nothing.
            let errors =
                [unsafe { open(0).load_foreign(&code) }.err(), open(0).check_foreign(&code).err()];
            assert!(
                errors.iter().all(|it| it.as_ref().unwrap().to_string().contains(reason)),
                "{errors:?}"
            );
        }
        assert_eq!(fake::calls(), [""; 0]);
    });
}
