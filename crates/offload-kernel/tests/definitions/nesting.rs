use offload_kernel::prelude::*;

/// Nests a type, an expression and two chains, eight levels for each `*`.
macro_rules! deep {
    ([* $($more:tt)*] $array:tt $sum:tt [$($open:tt)*] [$($close:tt)*] [$($chain:tt)*]) => {
        deep!(
            [$($more)*]
            [[[[[[[[$array; 1]; 1]; 1]; 1]; 1]; 1]; 1]; 1]
            {{{{{{{{$sum}}}}}}}}
            [$($open)* P<u8, P<u8, P<u8, P<u8, P<u8, P<u8, P<u8, P<u8,]
            [$($close)* > > > > > > > >]
            [$($chain)* |_, _| |_, _| return return - ! & *]
        );
    };
    ([] $array:tt $sum:tt [$($open:tt)*] [$($close:tt)*] [$($chain:tt)*]) => {
        #[kernel]
        fn array(_: $array) {}

        #[kernel]
        fn generics(_: $($open)* u8 $($close)*) {}

        #[kernel(block = $sum)]
        fn block() {}

        #[kernel(block = $($chain)* 1)]
        fn chain() {}

        #[kernel(instances(instance = <$array>))]
        fn generic<T>(_: T) {}

        #[global]
        static GLOBAL: $array = 0;

        #[derive(ByValue)]
        struct Field([u8; $sum]);
    };
}

deep!([****************************************************************] u8 1 [] [] []);

fn main() {}
