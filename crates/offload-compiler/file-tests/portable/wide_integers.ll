; run: portable finish
; No conversion of a 128-bit integer is left for a library to do.

define void @kernel(PARAMS) {
  %wide = load i128, ptr %in
  %float = uitofp i128 %wide to double
  %root = call double @llvm.sqrt.f64(double %float)
  %back = call i128 @llvm.fptoui.sat.i128.f64(double %root)
  store i128 %back, ptr %out
  ret void
}

; not: uitofp i128
; check: uitofp i64
; not: fptoui$(=.*i128)
; check: store i128
