; run: host x86-64-v4 assembly
; Sign bits that are needed as an integer, and then shifted as a mask, do reach the mask register.

define void @kernel(PARAMS) {
  ret void
}

define void @choose(ptr %in, ptr %out, i64 %count) noinline {
entry:
  br label %turn
turn:
  %i = phi i64 [ 0, %entry ], [ %next, %turn ]
  %from = getelementptr double, ptr %in, i64 %i
  %to = getelementptr i128, ptr %out, i64 %i
  %floats = load <4 x double>, ptr %from, align 8
  %numbers = bitcast <4 x double> %floats to <4 x i64>
  %unsigned = call <4 x double> @llvm.fabs.v4f64(<4 x double> %floats)
  %bits = bitcast <4 x double> %unsigned to <4 x i64>
  %sizes = zext <4 x i64> %bits to <4 x i128>
  %is.zero = icmp eq <4 x i64> %numbers, zeroinitializer
  %is.negative = icmp slt <4 x i64> %numbers, zeroinitializer
  %negated = sub <4 x i128> zeroinitializer, %sizes
  %signed = select <4 x i1> %is.negative, <4 x i128> %negated, <4 x i128> %sizes
  %result = select <4 x i1> %is.zero, <4 x i128> zeroinitializer, <4 x i128> %signed
  store <4 x i128> %result, ptr %to, align 16
  %next = add i64 %i, 4
  %is.last = icmp eq i64 %next, %count
  br i1 %is.last, label %done, label %turn
done:
  ret void
}

; check: choose:
; check: vpmovq2m
; check: kshiftrb
