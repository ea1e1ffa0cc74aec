; A zero in a scalar register of an AMD GPU, of which LLVM knows nothing.
define linkonce_odr i32 @__offload_hidden_zero() alwaysinline nounwind {
  %zero = call i32 asm "", "=s,0"(i32 0) nounwind memory(none)
  ret i32 %zero
}
