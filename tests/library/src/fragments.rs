//! Kernels, globals and structs that `macro_rules!` writes, from every kind of fragment.

use offload_kernel::prelude::*;

/// Has a field that is called like a generic parameter, and one that is a function.
#[allow(non_snake_case)]
struct Holder {
    N: usize,
    halve: fn(u32) -> u32,
}

const fn halve(value: u32) -> u32 {
    value / 2
}

const HOLDER: Holder = Holder { N: 3, halve };

/// An instance must not take this for its own `N`.
const N: usize = 1;

macro_rules! doubled {
    ($value:expr) => {
        $value * 2
    };
}

/// Writes the same statements as a kernel, as a generic kernel, and as a function for the host.
macro_rules! bodies {
    (
        $sum:expr, $old_sum:expr_2021, $closure:expr, $field:expr, $either:expr, $range:expr,
        $choice:expr, $negative:literal, $alternatives:pat, $binding:pat_param, $statement:stmt,
        $block:block, $item:item, $generic:path, $number:ty, $bounds:ty, $label:lifetime,
        $name:ident, $attribute:meta, $operator:tt
    ) => {
        bodies!(@each y {
            $item
            $statement
            let &$binding = &5u32;
            let shown: &$bounds = &7u8;
            #[$attribute]
            let values = [
                $sum * 2,
                10 - $old_sum,
                $closure(4),
                $field(8),
                u32::from(!$either),
                $range.len() as u32,
                3 * $choice,
                $negative.pow(2) as u32,
                match 2u32 {
                    found @ $alternatives => found,
                    _ => 0,
                },
                $generic() as u32,
                u32::from(3u8 as $number < 4),
                size_of_val(shown) as u32,
                $label: { if HOLDER.N > 0 { break $label $block * 2 } 0 },
                doubled!($sum),
                $name() $operator 1,
            ];
            y.iter().zip(values).for_each(|(slot, value)| slot.set(value));
        });
    };
    (@each $y:ident $body:block) => {
        /// What rustc makes of the fragments.
        pub fn natively($y: &[Slot<u32>]) $body

        /// Its body is a `block` fragment.
        #[kernel]
        pub fn in_a_body($y: &[Slot<u32>]) $body

        /// Its function is passed on.
        #[kernel(instances(in_an_instance = <1>))]
        pub fn in_a_generic_body<const N: usize>($y: &[Slot<u32>]) { $body }
    };
}

bodies!(
    1 + 2, 3 + 4, |x: u32| x + 1, HOLDER.halve, halve(2) == 1 || HOLDER.N == 0, 2..7u32,
    if HOLDER.N > 0 { 2 } else { 3 }, -3i32, 1 | 2, mut _copy, let _unused: u8 = 1,
    { 1 + 1 }, fn nine() -> u32 { 9 }, size_of<u64>, u16, dyn Send + Sync, 'done,
    nine, allow(clippy::precedence), +
);

macro_rules! heads {
    (
        $sum:expr, $shape:expr, $negative:literal, $element:ty, $slice:ty, $pattern:pat,
        $visibility:vis, $attribute:meta, $options:meta, $lifetime:lifetime, $item:item
    ) => {
        /// Has fragments in its options and its parameters.
        #[kernel(block = ($sum * 2, $negative.pow(2) as usize))]
        #[$attribute]
        $visibility fn in_a_head(
            _: [u8; $sum * 2],
            _: &$lifetime [[$element; doubled!($sum)]],
            $pattern: [u32; 2],
            _: $slice,
        ) {
        }

        /// Its whole block is one fragment.
        #[kernel(block = $shape)]
        $visibility fn in_a_shape() {}

        /// Its options are one fragment.
        #[kernel($options)]
        $visibility fn in_options() {}

        #[kernel]
        $item

        /// Has fragments beside its generic parameters, and in its instance.
        #[kernel(
            block = (N * $sum, Holder { N: N + 1, halve }.N, M.unsigned_abs() as usize),
            instances(in_arguments = <$element, { $sum * 2 }, $negative>),
        )]
        $visibility fn in_a_generic_head<T, const N: usize, const M: i32>(
            _: [T; 2],
            _: [u8; $sum * 2],
        ) {
        }
    };
}

heads!(
    1 + 2, (4, 2), -2i32, u16, &[Slot<u32>], [_first, _], pub, inline, block = 1 + 2, '_,
    /// It is one fragment.
    pub fn in_an_item(y: &[Slot<u32>]) { y[0].set(doubled!(N as u32 + 2)); }
);

macro_rules! lengths {
    (@each $length:block) => {
        /// Has statements, patterns and paths in a constant.
        #[kernel(block = $length)]
        pub fn in_a_length(_: [u8; $length]) {}
    };
    ($statement:stmt, $name:ident, $alternatives:pat, $generic:path, $number:ty) => {
        lengths!(@each {
            $statement
            let matched = match $name {
                found @ $alternatives => found,
                _ => 0,
            };
            matched + $generic() + (8u8 as $number << 1)
        });
    };
}

lengths!(let two: usize = 2, two, 1 | 2, size_of<u32>, usize);

macro_rules! same {
    ($($token:tt)*) => {
        $($token)*
    };
}

macro_rules! invocations {
    ($sum:expr, $negative:literal, $macro:path) => {
        /// Has fragments beside its generic parameters, in a macro's input.
        #[kernel(block = same!($sum * N), instances(in_an_input = <u8, 2>))]
        pub fn in_a_generic_input<T, const N: usize>(_: same!([T; $sum * 2])) {}

        /// Calls a macro that a fragment names.
        #[kernel(block = $macro!($negative.pow(2) as usize))]
        pub fn in_a_macros_name(_: $macro!([u8; $sum * 2])) {}

        /// So does its type.
        #[global]
        pub static IN_A_MACROS_NAME: $macro!(Slot<u32>) = Slot::new(0);

        /// So does its field's.
        #[derive(Clone, Copy, ByValue)]
        pub struct InAMacrosName(pub $macro!(bool));
    };
}

invocations!(1 + 2, -2i32, same);

/// Its block depends on the type of `N`, and its instance names another `N`.
#[kernel(block = ((N << 6) as usize, size_of::<T>().pow(2)), instances(narrow = <u16, { N as u8 + 4 }>))]
pub fn shifted<T, const N: u8>() {}

macro_rules! data {
    ($sum:expr, $statement:stmt, $construct:path, $cell:ty, $visibility:vis, $item:item) => {
        /// Has fragments in its type and its value.
        #[global]
        $visibility static IN_A_VALUE: [$cell; $sum * 2] = {
            $statement
            [const { $construct($sum * 2) }; $sum * 2]
        };

        #[global]
        $item

        /// Has a fragment in a field's type.
        #[derive(Clone, Copy, ByValue)]
        $visibility struct InAField(pub bool, $visibility [u8; $sum * 2]);
    };
}

data!(
    1 + 2, let _unused: u8 = 1, Slot<u32>::new, Slot<u32>, pub,
    /// It is one fragment.
    pub static IN_AN_ITEM: Slot<u32> = Slot::new(doubled!(2 + 2));
);

/// [`InAField`], written out.
#[derive(Clone, Copy, ByValue)]
pub struct WrittenOut(pub bool, pub [u8; 6]);

/// Takes both.
#[kernel]
pub fn takes_structs(_: InAField, _: WrittenOut) {}

/// Puts eight pairs of parentheses around a value for each `*`.
macro_rules! deep {
    ([* $($more:tt)*] $value:tt) => {
        deep!([$($more)*] (((((((($value)))))))));
    };
    ([] $value:tt) => {
        /// Its value is deeper than a signature may be.
        #[global]
        pub static DEEP_VALUE: Slot<u32> = Slot::new($value);

        /// So is its body.
        #[kernel]
        pub fn deep_body(y: &[Slot<u32>]) {
            y[0].set($value + DEEP_VALUE.get());
        }
    };
}

/// Has syntax that the macros do not read, and so do not limit.
#[allow(unused_parens, clippy::double_parens)]
pub mod nested {
    use super::*;

    deep!([******** ******** ****] 4);
}
