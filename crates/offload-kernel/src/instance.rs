//! Finding the code of a generic kernel's instance, which is in the image of the crate that uses it.
//!
//! Each crate that has any [registers](register) them as the program starts, by their `TypeId`s. The compiler
//! reads those from the instances of [`identity`] and of [`Key`], so it knows the paths of both.

#![allow(unsafe_code)]

use core::any::{TypeId, type_name};
use core::marker::PhantomData;
use core::mem::transmute;
use core::sync::atomic::{AtomicPtr, Ordering};
use core::{iter, ptr};

use crate::ByValue;
use crate::signature::Param;

/// What tells an instance from every other.
#[derive(Clone, Copy, Debug)]
pub struct Identity {
    id: [u64; 2],
    /// Closures of one function have the same.
    type_name: &'static str,
}

struct Key<K>(PhantomData<K>);

trait Identify {
    fn id(&self) -> TypeId
    where
        Self: 'static;
}

impl<K> Identify for Key<K> {
    fn id(&self) -> TypeId
    where
        Self: 'static,
    {
        const { TypeId::of::<K>() }
    }
}

/// `K` is a closure in the kernel's function. `Values` has each parameter's type, if that is a generic value's.
#[inline(never)]
pub fn identity<K, Values, const IS_UNSAFE: bool>(_: K) -> Identity {
    let key: &dyn Identify = &Key::<K>(PhantomData);
    // SAFETY: the method reads nothing that could dangle, and code is the same for all lifetimes.
    let id = unsafe { transmute::<&dyn Identify, &(dyn Identify + 'static)>(key) }.id();
    // SAFETY: a `TypeId` is 16 bytes of a digest, with no padding.
    Identity { id: unsafe { transmute::<TypeId, [u64; 2]>(id) }, type_name: type_name::<K>() }
}

impl Identity {
    /// The instance's name and its image, or only a name if no crate has compiled it.
    pub(crate) fn find(self) -> (&'static str, Option<&'static [u8]>) {
        for Instances { image, names, .. } in Instances::all() {
            if let Ok(index) = names.binary_search_by_key(&self.id, |&(id, _)| id) {
                return (names[index].1, Some(image));
            }
        }
        (self.type_name.strip_suffix("::{{closure}}").unwrap_or(self.type_name), None)
    }
}

/// The instances in one crate's image.
#[derive(Debug)]
pub struct Instances {
    image: &'static [u8],
    names: &'static [([u64; 2], &'static str)],
    earlier: AtomicPtr<Self>,
}

/// The end of a list of those that have been registered.
static LAST: AtomicPtr<Instances> = AtomicPtr::new(ptr::null_mut());

impl Instances {
    /// # Safety
    ///
    /// `offload-build` made the image, and gave these names in it for these ids, which are in order.
    pub const unsafe fn new(
        image: &'static [u8],
        names: &'static [([u64; 2], &'static str)],
    ) -> Self {
        Self { image, names, earlier: AtomicPtr::new(ptr::null_mut()) }
    }

    fn all() -> impl Iterator<Item = &'static Self> {
        // SAFETY: the list has only statics.
        let read = |link: &AtomicPtr<Self>| unsafe { link.load(Ordering::Acquire).as_ref() };
        iter::successors(read(&LAST), move |it| read(&it.earlier))
    }

    /// Those of the crates that have instances, and of all that have debug assertions. `offload-build` made each.
    pub fn images() -> impl Iterator<Item = &'static [u8]> {
        Self::all().map(|it| it.image)
    }
}

/// Stands for a crate that has an image.
pub trait Crate {
    /// What is in that.
    const INSTANCES: &'static Instances;
}

/// Lets a crate's instances be found. It is called once, and is no line of that crate's, where a debugger might stop.
pub extern "C" fn register<C: Crate>() {
    LAST.update(Ordering::AcqRel, Ordering::Acquire, |earlier| {
        C::INSTANCES.earlier.store(earlier, Ordering::Relaxed);
        ptr::from_ref(C::INSTANCES).cast_mut()
    });
}

/// Has the constants for a by-value parameter of a generic type. They are its own if the kernel's bounds show that the type is
/// [`ByValue`](trait@ByValue), and otherwise those of [`Unproven`].
#[derive(Debug)]
pub struct Value<T, Why>(PhantomData<(T, Why)>);

#[allow(missing_docs, reason = "they are as in the trait")]
impl<T: ByValue<Why>, Why> Value<T, Why> {
    pub const PARAM: Param = Param::value::<T, Why>();
    pub const IS_UNPROVEN: bool = false;
}

/// What holds for a type that is only `Copy`, such as a closure's.
pub trait Unproven {
    /// Its description.
    const PARAM: Param;
    /// Whether the compiler must look at what it holds.
    const IS_UNPROVEN: bool;
}

impl<T: Copy> Unproven for Value<T, ()> {
    const PARAM: Param = Param::of_value::<T>(0);
    const IS_UNPROVEN: bool = size_of::<T>() != 0;
}
