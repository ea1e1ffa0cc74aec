; run: host x86-64-v4 widened
; A relaxed minimum that would change nothing is only a load.

define void @kernel(PARAMS) {
  %own = trunc i64 %thread_id_x to i32
  %old = atomicrmw umin ptr %out, i32 %own monotonic
  ret void
}

; check: load atomic i32
; check: br i1
; check: atomicrmw umin
