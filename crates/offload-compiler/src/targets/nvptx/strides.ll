; Arithmetic that LLVM cannot see into.

; It stays in its loop too.
define linkonce_odr i64 @__offload_stride(i32 %left, i32 %right) alwaysinline {
  %product = call i64 asm sideeffect "mul.wide.s32 $0, $1, $2;", "=l,r,r"(i32 %left, i32 %right)
    nounwind willreturn memory(inaccessiblemem: readwrite)
  ret i64 %product
}

define linkonce_odr i64 @__offload_signed_product(i32 %left, i32 %right) alwaysinline {
  %product = call i64 asm "mul.wide.s32 $0, $1, $2;", "=l,r,r"(i32 %left, i32 %right) nounwind willreturn memory(none)
  ret i64 %product
}

define linkonce_odr i64 @__offload_unsigned_product(i32 %left, i32 %right) alwaysinline {
  %product = call i64 asm "mul.wide.u32 $0, $1, $2;", "=l,r,r"(i32 %left, i32 %right) nounwind willreturn memory(none)
  ret i64 %product
}

define linkonce_odr i64 @__offload_hidden_counter(i64 %counter) alwaysinline {
  %same = call i64 asm "mov.b64 $0, $1;", "=l,l"(i64 %counter) nounwind willreturn memory(none)
  ret i64 %same
}
