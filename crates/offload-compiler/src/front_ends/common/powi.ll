; `powi` for the type FLOAT, by squaring, in the order that Rust uses on the host.

define linkonce_odr FLOAT @__offload_powi_FLOAT(FLOAT %base, i32 %power) nounwind "no-builtins" {
entry:
  %magnitude = call i32 @llvm.abs.i32(i32 %power, i1 false)
  br label %step
step:
  %bits = phi i32 [ %magnitude, %entry ], [ %rest, %step ]
  %square = phi FLOAT [ %base, %entry ], [ %squared, %step ]
  %product = phi FLOAT [ 1.0, %entry ], [ %result, %step ]
  %odd = trunc i32 %bits to i1
  %times = fmul FLOAT %product, %square
  %result = select i1 %odd, FLOAT %times, FLOAT %product
  %squared = fmul FLOAT %square, %square
  %rest = lshr i32 %bits, 1
  %done = icmp eq i32 %rest, 0
  br i1 %done, label %end, label %step
end:
  %negative = icmp slt i32 %power, 0
  %inverse = fdiv FLOAT 1.0, %result
  %signed = select i1 %negative, FLOAT %inverse, FLOAT %result
  ret FLOAT %signed
}
