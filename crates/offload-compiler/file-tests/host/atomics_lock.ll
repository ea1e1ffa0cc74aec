; run: host x86-64-v4 widened
; Lanes in step would wait for ever for a lock, so this kernel has one lane.

define void @kernel(PARAMS) {
  br label %wait
wait:
  %was = atomicrmw xchg ptr %out, i32 1 acquire
  %is.taken = icmp ne i32 %was, 0
  br i1 %is.taken, label %wait, label %done
done:
  %at = getelementptr i32, ptr %out, i64 %thread_id_x
  store i32 7, ptr %at
  ret void
}

; regex: WIDE=<([2-9]|\d\d+) x
; not: $WIDE
; check: atomicrmw xchg
; not: $WIDE
; check: kernel `kernel` is not vectorised on the host: it waits in a loop for a lock
; check: lanes: 1, remarks: [Remark { file: "", line: 0, kind: NotVectorised
