; run: portable finish
; Each call is one variable, whose unknown contents fold no bounds check.

define void @kernel(PARAMS) {
  %small = call ptr @__gpu_shared(i64 8, i64 8)
  %large = call ptr @__gpu_shared(i64 256, i64 16)
  %index = load i64, ptr %small
  %fits = icmp ult i64 %index, 256
  br i1 %fits, label %write, label %done
write:
  %at = getelementptr i8, ptr %large, i64 %index
  store i8 1, ptr %at
  br label %done
done:
  ret void
}

declare ptr @__gpu_shared(i64, i64)

; check: external
; sameln: [8 x i8], align 8
; check: external
; sameln: [256 x i8], align 16
; check: load i64
; nextln: $(index=$V) = freeze i64
; check: icmp ult i64 $index, 256
; check: shared_bytes: 264
