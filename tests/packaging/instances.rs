//! An instance never gets another's code, nor an argument that means nothing on a device.

use std::fs;

use crate::sandbox::{Sandbox, assert_mentions, fails};
use crate::sources::PARTICLES;

const ON_PARTICLES: &str = "particles = { path = \"../particles\" }";

fn with_particles(name: &str) -> Sandbox {
    let sandbox = Sandbox::new(name);
    sandbox.package("particles", "", PARTICLES);
    sandbox
}

/// Two versions of `twin`, whose `Own` laws give 1 and 2. Only the old one compiles instances.
fn twins(sandbox: &Sandbox) -> String {
    for (dir, force) in [("old/twin", 1), ("new/twin", 2)] {
        let library = format!(
            "#[derive(Clone, Copy)] pub struct Own;
            impl particles::Law for Own {{ fn force(self, _: f32) -> f32 {{ {force}.0 }} }}
            pub fn inside() -> String {{ particles::force(Own) }}
            #[derive(Clone, Copy)] pub struct Unused;
            impl particles::Law for Unused {{ fn force(self, _: f32) -> f32 {{ {force}0.0 }} }}
            {}",
            if force == 1 { "offload::kernels!();" } else { "" }
        );
        sandbox.package(dir, &ON_PARTICLES.replace("../", "../../"), &library);
    }
    sandbox.edit("new/twin/Cargo.toml", "0.1.0", "0.2.0");
    format!(
        "{ON_PARTICLES}
        old = {{ package = \"twin\", path = \"../old/twin\" }}
        new = {{ package = \"twin\", path = \"../new/twin\" }}"
    )
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn two_versions_of_one_crate_keep_their_own_instances() {
    let sandbox = with_particles("twin laws");
    let main = "offload::kernels!();
    fn main() {
        println!(\"{} {}\", particles::force(new::Unused), particles::force(old::Unused));
        println!(\"{} {}\", old::inside(), particles::force(old::Own));
        println!(\"{}\", new::inside());
    }";
    sandbox.lone_program("twin-laws", &twins(&sandbox), main);
    let printed = sandbox.run("twin-laws");
    assert!(printed.starts_with("20 10\n1 1\nloading `particles::pull<twin::Own>`"), "{printed}");
    assert_mentions(&printed, &["Each crate that chooses its types needs `offload::kernels!();`"]);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn two_crates_that_do_not_know_each_other_may_have_one_instance() {
    let sandbox = with_particles("siblings");
    for name in ["left", "right"] {
        sandbox.package(
            name,
            ON_PARTICLES,
            "offload::kernels!(); pub fn force() -> String { particles::force(f32::recip) }",
        );
    }
    let both = "left = { path = \"../left\" }\nright = { path = \"../right\" }";
    sandbox.lone_program(
        "siblings",
        both,
        "fn main() { println!(\"{} {}\", left::force(), right::force()); }",
    );
    fs::remove_file(sandbox.path("siblings/build.rs")).unwrap();
    assert_eq!(sandbox.run("siblings"), "0.1 0.1\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_capture_that_a_device_cannot_use_is_named() {
    let sandbox = with_particles("captures");
    let main = "offload::kernels!();
    #[derive(Clone, Copy)] struct Settings { scale: f32, label: Option<&'static str> }
    #[derive(Clone, Copy)] struct Cursor(*const f32);
    fn main() {
        let (k, table, step): (f32, &'static [f32], fn(f32) -> f32) = (2.0, &[1.0], f32::recip);
        let (settings, cursor, at) = (Settings { scale: 1.0, label: None }, Cursor(&k), &raw const k);
        particles::force(|x| k * x);
        particles::force(move |x| table[0] * x);
        particles::force(move |x| step(x));
        particles::force(move |x| { let all = settings; all.scale * x });
        particles::force(move |x| { let all = cursor; x + all.0.addr() as f32 });
        particles::force(step);
        let (a, b) = (1u8, true);
        particles::force(move |x: f32| core::cfg_select! { offload_device => x + f32::from(b), _ => x + f32::from(a) });
        particles::force(move |x| x + at.addr() as f32);
        #[derive(Clone, Copy)] enum Plain { #[cfg(offload_device)] B, A, #[cfg(not(offload_device))] B }
        #[derive(Clone, Copy)] #[repr(u8)] enum Full { A(u8) = cfg!(offload_device) as u8, B = 5 }
        let (plain, full) = (Plain::A, Full::B);
        particles::force(move |x| if matches!(plain, Plain::A) { x } else { 0.0 });
        particles::force(move |x| if matches!(full, Full::B) { x } else { 0.0 });
    }";
    sandbox.lone_program("captures", ON_PARTICLES, main);
    let stderr = fails(&mut sandbox.cargo("captures", "build")).stderr;
    let faults = [
        "a closure that captures `k` by reference",
        "src/main.rs:7:9",
        "write `move`",
        "captures `table`, which is a reference (`&[f32]`)",
        "captures `step`, which is a function pointer",
        "captures `settings.label.0`, which is a reference (`&str`)",
        "captures `cursor.0`, which is a pointer that its struct",
        "cannot take a function pointer (`fn(f32) -> f32`)",
        "has other captures",
    ];
    assert_mentions(&stderr, &faults);
    assert_eq!(stderr.matches("cannot take").count(), 9, "{stderr}");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn an_instance_cannot_use_another_crates_global() {
    let sandbox = Sandbox::new("foreign global");
    sandbox.package(
        "particles",
        "",
        &format!("{PARTICLES} #[global] pub static SCALE: Slot<f32> = Slot::new(1.0);"),
    );
    let main =
        "offload::kernels!(); fn main() { particles::force(|x| x * particles::SCALE.get()); }";
    sandbox.lone_program("scaling", ON_PARTICLES, main);
    let stderr = fails(&mut sandbox.cargo("scaling", "build")).stderr;
    assert_mentions(
        &stderr,
        &["uses `particles::SCALE`, which is a `#[global]` of another crate", "device.global"],
    );
}
