//! A foreign program for the host.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

/// Has `int bias = 100` and the kernel `offset(const int *from, int *to, unsigned short n)`.
pub(crate) static FOREIGN: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let source = "
        int bias = 100;
        struct __attribute__((packed)) Arguments { const int *from; int *to; unsigned short n; };
        static unsigned run(const struct Arguments *a, void *s, void *m, void *p, long at, long end) {
            for (; at < end && at < a->n; at++) a->to[at] = a->from[at] + bias;
            return 0;
        }
        const struct { void *run; long scratch; } offset = { run, 0 };";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.c"), source).unwrap();
    let mut cc = Command::new("cc");
    cc.current_dir(&folder).args(["-shared", "-fPIC", "-O1", "-o", "k.so", "k.c"]);
    assert!(cc.status().expect("a C compiler").success());
    fs::read(folder.path().join("k.so")).unwrap()
});

/// The signature of that kernel.
pub(crate) type Offset = (*const i32, *mut i32, u16);
