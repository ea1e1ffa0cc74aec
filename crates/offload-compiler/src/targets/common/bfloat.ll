; The conversions to `bfloat` that LLVM calls a library for, and Rust's builtins lack.

; To the nearest, and to even in a tie. A NaN stays one.
define hidden bfloat @__truncsfbf2(float %x) #0 {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %raised = add i32 %bits, %half
  %rounded = lshr i32 %raised, 16
  %quiet = or i32 %high, 64
  %is.nan = fcmp uno float %x, %x
  %chosen = select i1 %is.nan, i32 %quiet, i32 %rounded
  %narrow = trunc i32 %chosen to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}

; Through a `float` that is cut short and made odd if it is inexact, so that only one step rounds.
define hidden bfloat @__truncdfbf2(double %x) #0 {
  %near = fptrunc double %x to float
  %back = fpext float %near to double
  %size = call double @llvm.fabs.f64(double %x)
  %back.size = call double @llvm.fabs.f64(double %back)
  %is.over = fcmp ogt double %back.size, %size
  %is.inexact = fcmp one double %back, %x
  %over = zext i1 %is.over to i32
  %inexact = zext i1 %is.inexact to i32
  %bits = bitcast float %near to i32
  %cut = sub i32 %bits, %over
  %odd = or i32 %cut, %inexact
  %single = bitcast i32 %odd to float
  %result = call bfloat @__truncsfbf2(float %single)
  ret bfloat %result
}

attributes #0 = { nounwind }
