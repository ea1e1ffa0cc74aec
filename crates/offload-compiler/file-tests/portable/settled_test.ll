; run: portable finish
; The test before a loop follows from an earlier check. The loop's loads stay behind that check.

define void @kernel(PARAMS) {
entry:
  %is.long = icmp ugt i64 %in.len, 7
  br i1 %is.long, label %turn, label %short
turn:
  %turns = phi i64 [0, %entry], [%more.turns, %found]
  %k = phi i64 [0, %entry], [%next, %found]
  %fits = icmp ult i64 %k, %in.len
  br i1 %fits, label %body, label %fail
body:
  %from = getelementptr i32, ptr %in, i64 %k
  %word = load i32, ptr %from
  %index = zext i32 %word to i64
  %also.fits = icmp ult i64 %index, %out.len
  br i1 %also.fits, label %found, label %fail
found:
  %to = getelementptr i32, ptr %out, i64 %index
  store i32 1, ptr %to
  %next = add i64 %k, 2
  %more.turns = add i64 %turns, 1
  %goes.on = icmp ult i64 %more.turns, 4
  br i1 %goes.on, label %turn, label %done
short:
  call void @__offload_panic(i32 5, i64 0)
  unreachable
fail:
  call void @__offload_panic(i32 6, i64 %k)
  unreachable
done:
  ret void
}

declare void @__offload_panic(i32, i64) noreturn

; check: entry:
; not: load
; check: br i1 %is.long
