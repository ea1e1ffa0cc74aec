; run: nvptx sm_70 ptx
; A batch's loads of an input come before its turns' branches.

define void @kernel(PARAMS) {
entry:
  br label %turn
turn:
  %k = phi i64 [0, %entry], [%next, %latch]
  %from = getelementptr i32, ptr %in, i64 %k
  %value = load i32, ptr %from
  %is.small = icmp ult i32 %value, 100
  br i1 %is.small, label %mark, label %latch
mark:
  %to = getelementptr i32, ptr %out, i32 %value
  store i32 1, ptr %to
  br label %latch
latch:
  %next = add nuw i64 %k, 1
  %goes.on = icmp ult i64 %next, %in.len
  br i1 %goes.on, label %turn, label %done
done:
  ret void
}

; check: ld.global.nc
; not: bra
; check: ld.global.nc
; not: bra
; check: ld.global.nc
; not: bra
; check: ld.global.nc
