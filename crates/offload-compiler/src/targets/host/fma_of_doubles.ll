; `mul_add` for COUNT lanes of `f64` without the instruction. The product and its sum with the addend are
; each split exactly in two, and the low parts are added to odd (Boldo and Melquiond, 2008). That is
; right unless something overflows or the product underflows, and those cases go to the C library.

define linkonce_odr REAL @__offload_fma_COUNT(REAL %a.given, REAL %b.given, REAL %c.given) noinline nounwind memory(none) {
  ; An idle lane may be poison.
  %a = freeze REAL %a.given
  %b = freeze REAL %b.given
  %c = freeze REAL %c.given
  %product = fmul REAL %a, %b

  ; Dekker's product, of halves with 26 bits.
  %a.spread = fmul REAL %a, splat (double 134217729.0)
  %a.excess = fsub REAL %a.spread, %a
  %a.high = fsub REAL %a.spread, %a.excess
  %a.low = fsub REAL %a, %a.high
  %b.spread = fmul REAL %b, splat (double 134217729.0)
  %b.excess = fsub REAL %b.spread, %b
  %b.high = fsub REAL %b.spread, %b.excess
  %b.low = fsub REAL %b, %b.high
  %high.high = fmul REAL %a.high, %b.high
  %high.low = fmul REAL %a.high, %b.low
  %low.high = fmul REAL %a.low, %b.high
  %low.low = fmul REAL %a.low, %b.low
  %lost.1 = fsub REAL %high.high, %product
  %lost.2 = fadd REAL %lost.1, %high.low
  %lost.3 = fadd REAL %lost.2, %low.high
  %product.lost = fadd REAL %lost.3, %low.low

  %sum = fadd REAL %product, %c
  %sum.lost = call REAL @__offload_lost_COUNT(REAL %product, REAL %c, REAL %sum)
  %rest = fadd REAL %sum.lost, %product.lost
  %rest.lost = call REAL @__offload_lost_COUNT(REAL %sum.lost, REAL %product.lost, REAL %rest)

  %is.inexact = fcmp one REAL %rest.lost, zeroinitializer
  %inexact = zext FLAG %is.inexact to WORD
  %rest.bits = bitcast REAL %rest to WORD
  %lost.bits = bitcast REAL %rest.lost to WORD
  %signs = xor WORD %rest.bits, %lost.bits
  %opposite = lshr WORD %signs, splat (i64 63)
  %overshoot = and WORD %opposite, %inexact
  %truncated = sub WORD %rest.bits, %overshoot
  %odd.bits = or WORD %truncated, %inexact
  %odd = bitcast WORD %odd.bits to REAL
  ; Adding a zero in this way keeps the sign of a sum that is zero.
  %negated = fsub REAL zeroinitializer, %odd
  %result = fsub REAL %sum, %negated

  ; Whatever overflowed has made this NaN. The limit on the product is 2^-960.
  %is.lost = fcmp uno REAL %rest.lost, zeroinitializer
  %size = call REAL @llvm.fabs.vCOUNTf64(REAL %product)
  %is.tiny = fcmp olt REAL %size, splat (double 0x03F0000000000000)
  %a.is.some = fcmp une REAL %a, zeroinitializer
  %b.is.some = fcmp une REAL %b, zeroinitializer
  %are.some = and FLAG %a.is.some, %b.is.some
  %underflows = and FLAG %is.tiny, %are.some
  %is.hard = or FLAG %is.lost, %underflows
  %any.is.hard = call i1 @llvm.vector.reduce.or.vCOUNTi1(FLAG %is.hard)
  br i1 %any.is.hard, label %hard, label %easy
hard:
  %slow = call REAL @llvm.fma.vCOUNTf64(REAL %a, REAL %b, REAL %c)
  ret REAL %slow
easy:
  ret REAL %result
}

; What `sum`, the rounded sum of the two, has lost.
define internal REAL @__offload_lost_COUNT(REAL %a, REAL %b, REAL %sum) alwaysinline nounwind {
  %b.kept = fsub REAL %sum, %a
  %a.kept = fsub REAL %sum, %b.kept
  %b.lost = fsub REAL %b, %b.kept
  %a.lost = fsub REAL %a, %a.kept
  %lost = fadd REAL %a.lost, %b.lost
  ret REAL %lost
}
