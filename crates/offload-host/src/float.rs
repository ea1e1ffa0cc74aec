//! Keeps a thread's floating-point state from the code that the device runs on it, and the reverse.
//!
//! The default state rounds to nearest, keeps subnormal numbers, traps nothing and has no flag set.
//! The compiler knows nothing of this state, so work must do its arithmetic behind an opaque call.
#![allow(unsafe_code)]

/// Runs `work` in the default state, as far as the kernel compiler's code can use or change it.
#[inline]
pub(crate) fn isolate<T>(work: impl FnOnce() -> T) -> T {
    let _restore = Restore(State::read(), State::write);
    State::DEFAULT.write();
    work()
}

/// Like [`isolate`], for code from any compiler, which may use the x87.
pub(crate) fn isolate_foreign<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    let _restore = Restore(X87::read(), X87::write);
    #[cfg(target_arch = "x86_64")]
    X87::DEFAULT.write();
    isolate(work)
}

struct Restore<S, W: Fn(&S)>(S, W);

impl<S, W: Fn(&S)> Drop for Restore<S, W> {
    #[inline]
    fn drop(&mut self) {
        self.1(&self.0);
    }
}

#[cfg(target_arch = "aarch64")]
use aarch64::State;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
use other::State;
#[cfg(target_arch = "x86_64")]
use x86_64::{State, X87};

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::asm;

    /// MXCSR, which has the controls and the flags of SSE and AVX.
    pub(super) struct State(u32);

    impl State {
        pub(super) const DEFAULT: Self = Self(0x1f80);

        #[inline]
        pub(super) fn read() -> Self {
            let mut bits = 0;
            // SAFETY: it stores four bytes.
            unsafe { asm!("stmxcsr [{}]", in(reg) &mut bits, options(nostack, preserves_flags)) };
            Self(bits)
        }

        #[inline]
        pub(super) fn write(&self) {
            // SAFETY: the state is the one that Rust assumes, or the one that the caller had.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &self.0, options(nostack)) };
        }
    }

    #[derive(PartialEq)]
    pub(super) struct X87 {
        control: u16,
        flags: u8,
    }

    impl X87 {
        pub(super) const DEFAULT: Self = Self { control: 0x37f, flags: 0 };

        pub(super) fn read() -> Self {
            let mut control = 0u16;
            let status: u16;
            // SAFETY: it stores two bytes, and neither instruction delivers a pending exception.
            unsafe {
                asm!("fnstcw [{}]", "fnstsw ax", in(reg) &mut control, out("ax") status, options(nostack));
            }
            Self { control, flags: status as u8 }
        }

        pub(super) fn write(&self) {
            const ALL_EMPTY: u32 = 0xffff;
            // Loading the environment is slow, and the only way to set flags.
            if *self != Self::read() {
                let environment = [self.control.into(), self.flags.into(), ALL_EMPTY, 0, 0, 0, 0];
                // SAFETY: as for `State`. The x87's registers are empty outside of its arithmetic.
                unsafe { asm!("fnclex", "fldenv [{}]", in(reg) &environment, options(nostack)) };
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod aarch64 {
    use std::arch::asm;

    /// FPCR and FPSR.
    pub(super) struct State {
        control: u64,
        flags: u64,
    }

    impl State {
        pub(super) const DEFAULT: Self = Self { control: 0, flags: 0 };

        #[inline]
        pub(super) fn read() -> Self {
            let (control, flags);
            // SAFETY: it only reads the two registers.
            unsafe {
                asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) control, out(reg) flags, options(nostack));
            }
            Self { control, flags }
        }

        /// A write may drain the pipeline, so none is made in vain.
        #[inline]
        pub(super) fn write(&self) {
            let now = Self::read();
            // SAFETY: the state is the one that Rust assumes, or the one that the caller had.
            unsafe {
                if now.control != self.control {
                    asm!("msr fpcr, {}", in(reg) self.control, options(nostack));
                }
                if now.flags != self.flags {
                    asm!("msr fpsr, {}", in(reg) self.flags, options(nostack));
                }
            }
        }
    }
}

/// The host device does not start on any other processor.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod other {
    pub(super) struct State;

    impl State {
        pub(super) const DEFAULT: Self = Self;

        pub(super) fn read() -> Self {
            Self
        }

        pub(super) fn write(&self) {}
    }
}
