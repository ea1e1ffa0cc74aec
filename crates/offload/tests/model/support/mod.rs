//! The crate's own chores, on loom's primitives.

#[path = "../../../src/support/chores.rs"]
pub(crate) mod chores;
pub(crate) mod primitive;

/// There is no other thread to be had, so chores are left to those who finish them.
pub(crate) mod background {
    pub(crate) fn start(_task: impl FnOnce()) -> bool {
        false
    }
}

pub(crate) mod guard {
    pub(crate) trait Dispose {
        fn dispose(&self, value: Box<dyn Send>);
    }
}

/// All work ends when it is waited for.
pub(crate) mod brake {
    #[derive(Default)]
    pub(crate) struct Brake;

    impl Brake {
        pub(crate) fn wait(&self, work: impl FnOnce()) -> bool {
            work();
            true
        }
    }
}
