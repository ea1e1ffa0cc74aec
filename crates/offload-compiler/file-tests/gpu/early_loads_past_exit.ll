; run: nvptx sm_70 ptx
; A load stays after a branch that may leave the loop, since its address may be beyond the input.

define void @kernel(PARAMS) {
entry:
  br label %turn
turn:
  %k = phi i64 [0, %entry], [%next, %latch]
  %from = getelementptr i32, ptr %in, i64 %k
  %value = load i32, ptr %from
  %is.small = icmp ult i32 %value, 100
  br i1 %is.small, label %mark, label %done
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
; not: ld.global
; check: bra
