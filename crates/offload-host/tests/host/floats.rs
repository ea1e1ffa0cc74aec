//! No floating-point state reaches a kernel from a thread that uses the device, or the other way.

use std::arch::asm;
use std::hint::black_box;
use std::sync::{Barrier, Mutex, mpsc};

use offload_core::Launch;

use crate::rig::{Rig, compile, kernel, leak, library};

/// MXCSR and the x87's control and status words, or FPCR and FPSR.
type State = [u32; 3];

#[cfg(target_arch = "x86_64")]
mod processor {
    use super::*;

    pub(super) const DEFAULT: State = [0x1f80, 0x37f, 0];
    /// Flush-to-zero, denormals-are-zero, rounding up, every trap, and some sticky flags.
    pub(super) const UNUSUAL: [State; 5] = [
        [0x9f80, 0x37f, 0],
        [0x1fc0, 0x07f, 0],
        [0x5f80, 0xb7f, 0],
        [0x0000, 0x340, 0],
        [0x1f84, 0x37f, 4],
    ];
    pub(super) const SPOIL: &str = r#"unsigned sse = 0xffc0; unsigned short x87 = 0xc7f;
        __asm__ volatile("ldmxcsr %0; fldcw %1" :: "m"(sse), "m"(x87));"#;

    pub(super) fn state() -> State {
        let mut state = [0; 3];
        // SAFETY: each store is within the array.
        unsafe { asm!("stmxcsr [{0}]", "fnstcw [{0}+4]", "fnstsw [{0}+8]", in(reg) &mut state) };
        state
    }

    pub(super) fn set([sse, control, status]: State) {
        let environment = [control, status, 0xffff, 0, 0, 0, 0];
        // SAFETY: the tests do no arithmetic of their own while the state is unusual.
        unsafe { asm!("ldmxcsr [{}]", "fldenv [{}]", in(reg) &sse, in(reg) &environment) };
    }

    pub(super) fn controls([sse, control, _]: State) -> State {
        [sse & !0x3f, control, 0]
    }
}

#[cfg(target_arch = "aarch64")]
mod processor {
    use super::*;

    pub(super) const DEFAULT: State = [0; 3];
    /// Flush-to-zero, default NaNs, rounding up, every trap, and some sticky flags.
    pub(super) const UNUSUAL: [State; 5] =
        [[1 << 24, 0, 0], [1 << 25, 0, 0], [1 << 22, 0, 0], [0x9f00, 0, 0], [0, 2, 0]];
    pub(super) const SPOIL: &str = r#"__asm__ volatile("msr fpcr, %0" :: "r"(7ul << 22));"#;

    pub(super) fn state() -> State {
        let (control, status): (u64, u64);
        // SAFETY: it only reads the two registers.
        unsafe { asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) control, out(reg) status) };
        [control as u32, status as u32, 0]
    }

    pub(super) fn set(state: State) {
        let [control, status, _] = state.map(u64::from);
        // SAFETY: the tests do no arithmetic of their own while the state is unusual.
        unsafe { asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) control, in(reg) status) };
    }

    pub(super) fn controls([control, ..]: State) -> State {
        [control, 0, 0]
    }
}

use processor::{DEFAULT, SPOIL, UNUSUAL, controls, set, state};

/// The controls that each of three threads has in a kernel, which raises several exceptions.
fn controls_in_kernel(rig: &Rig) -> Vec<State> {
    let (meeting, seen) = (leak(Barrier::new(3)), leak(Mutex::new(Vec::new())));
    rig.launch(0, [3, 1, 1], |_| {
        meeting.wait();
        seen.lock().unwrap().push(controls(state()));
        if controls(state()) == DEFAULT {
            black_box([black_box(f32::MAX) * 3.0, black_box(0.0) / black_box(0.0)]);
        }
    });
    rig.sync(0);
    seen.lock().unwrap().clone()
}

#[test]
fn the_state_of_a_thread_that_starts_the_pool_and_waits_is_its_own() {
    let foreign = library("relay");
    for (mut unusual, is_foreign) in UNUSUAL.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        if cfg!(target_arch = "x86_64") && !is_foreign {
            // The kernel compiler makes no use of the x87.
            unusual[1] = DEFAULT[1];
        }
        set(unusual);
        let (before, mut rig) = (state(), Rig::new(3));
        if is_foreign {
            // SAFETY: it is the rig's own kernel.
            let program = unsafe { rig.device.load_foreign(&foreign) }.unwrap();
            rig.kernel = kernel(&*program, "relay").unwrap();
        }
        let (seen, after) = (controls_in_kernel(&rig), state());
        set(DEFAULT);
        assert_eq!((seen, after), (vec![DEFAULT; 3], before));
    }
}

#[test]
fn each_host_function_starts_with_the_default_state() {
    set(UNUSUAL[0]);
    let (rig, (send, seen)) = (Rig::new(1), mpsc::channel());
    for unusual in UNUSUAL {
        let send = send.clone();
        let function = move || {
            send.send(state()).unwrap();
            set(unusual);
        };
        rig.queues[0].call(Box::new(function)).unwrap();
    }
    rig.sync(0);
    set(DEFAULT);
    assert_eq!(Vec::from_iter(seen.try_iter()), [DEFAULT; 5]);
}

/// A library that was linked with `-ffast-math` changes the state as it is loaded.
#[test]
fn foreign_code_changes_nothing_for_others() {
    let code = compile(&format!(
        "__attribute__((constructor, destructor)) static void change(void) {{ {SPOIL} }}
         static unsigned run(void) {{ change(); return 0; }}
         const struct {{ void *run; long scratch; }} spoil = {{ run, 0 }};"
    ));
    let (rig, before) = (Rig::new(3), state());
    // SAFETY: the kernel uses no memory, and lives until its launches are complete.
    unsafe {
        let spoil = kernel(&*rig.device.load_foreign(&code).unwrap(), "spoil").unwrap();
        assert_eq!(state(), before);
        let launch = || rig.queues[0].launch(&*spoil, &Launch::new([1; 3], [1; 3], &[])).unwrap();
        let unattended = launch();
        while !rig.queues[0].is_complete(unattended).unwrap() {
            std::thread::yield_now();
        }
        launch();
        assert_eq!(controls_in_kernel(&rig), [DEFAULT; 3]);
    }
    assert_eq!(state(), before);
}
