; run: host x86-64-v4 prepared
; A thread's own vectors become scalars.

define void @kernel(PARAMS) {
  %pair = load <2 x float>, ptr %in
  %squares = fmul <2 x float> %pair, %pair
  store <2 x float> %squares, ptr %out
  ret void
}

; not: x float>
; check: fmul float
; check: fmul float
; not: x float>
