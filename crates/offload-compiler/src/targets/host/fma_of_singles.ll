; `mul_add` for `f32` without the instruction. The product is exact as a double. The sum is rounded
; to odd, which keeps the second rounding right (Boldo and Melquiond, 2008).

define linkonce_odr float @__offload_fma(float %a, float %b, float %c) alwaysinline nounwind {
  %left = fpext float %a to double
  %right = fpext float %b to double
  %addend = fpext float %c to double
  %product = fmul double %left, %right
  %sum = fadd double %product, %addend

  ; What the sum lost, exactly. It is NaN if the sum is not finite.
  %addend.kept = fsub double %sum, %product
  %product.kept = fsub double %sum, %addend.kept
  %addend.lost = fsub double %addend, %addend.kept
  %product.lost = fsub double %product, %product.kept
  %lost = fadd double %product.lost, %addend.lost
  %is.inexact = fcmp one double %lost, 0.0
  %inexact = zext i1 %is.inexact to i64

  %sum.bits = bitcast double %sum to i64
  %lost.bits = bitcast double %lost to i64
  %signs = xor i64 %sum.bits, %lost.bits
  %opposite = lshr i64 %signs, 63
  %overshoot = and i64 %opposite, %inexact
  %truncated = sub i64 %sum.bits, %overshoot
  %odd.bits = or i64 %truncated, %inexact
  %odd = bitcast i64 %odd.bits to double
  %result = fptrunc double %odd to float
  ret float %result
}
