//! What a launch can borrow elements from: a buffer, a view, a shaped one, or a reference to any of those.
//!
//! Only this crate can name the traits.

use offload_kernel::signature::Layout;

use super::shaped::Shaped;
use super::{Buffer, View, ViewMut};

pub trait Holder {
    type Element;
    /// It is `()` unless the elements are shaped.
    type Layout;

    fn elements(&self) -> View<'_, Self::Element>;
    fn layout(&self) -> Self::Layout;
}

pub trait HolderMut: Holder {
    fn elements_mut(&mut self) -> ViewMut<'_, Self::Element>;
}

macro_rules! holders {
    ($([$($generics:tt)*] $holder:ty: $Element:ty, $Layout:ty => |$this:ident| $view:expr, $layout:expr;)*) => {$(
        impl<$($generics)*> Holder for $holder {
            type Element = $Element;
            type Layout = $Layout;

            #[inline]
            fn elements(&self) -> View<'_, $Element> {
                let $this = self;
                $view
            }

            #[inline]
            #[allow(unused_variables, clippy::unused_unit, reason = "most have no layout")]
            fn layout(&self) -> $Layout {
                let $this = self;
                $layout
            }
        }
    )*};
}

holders! {
    [T] Buffer<T>: T, () => |buffer| buffer.view(), ();
    [T] View<'_, T>: T, () => |view| *view, ();
    [T] ViewMut<'_, T>: T, () => |view| view.into(), ();
    [H: Holder, const N: usize] Shaped<H, N>: H::Element, Layout<N> => |it| it.elements.elements(), it.layout;
    [H: Holder] &H: H::Element, H::Layout => |it| H::elements(it), H::layout(it);
    [H: Holder] &mut H: H::Element, H::Layout => |it| H::elements(it), H::layout(it);
}

macro_rules! writers {
    ($([$($generics:tt)*] $holder:ty => |$this:ident| $view:expr;)*) => {$(
        impl<$($generics)*> HolderMut for $holder {
            #[inline]
            fn elements_mut(&mut self) -> ViewMut<'_, Self::Element> {
                let $this = self;
                $view
            }
        }
    )*};
}

writers! {
    [T] Buffer<T> => |buffer| buffer.view_mut();
    [T] ViewMut<'_, T> => |view| view.into();
    [H: HolderMut, const N: usize] Shaped<H, N> => |it| it.elements.elements_mut();
    [H: HolderMut] &mut H => |it| H::elements_mut(it);
}
