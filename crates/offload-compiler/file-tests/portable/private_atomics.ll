; run: portable finish
; An atomic access of a thread's own variable becomes a plain one. That of a buffer stays.

define void @kernel(PARAMS) {
  %own = alloca i32
  store i32 40, ptr %own
  atomicrmw add ptr %own, i32 2 monotonic
  %sum = load atomic i32, ptr %own monotonic, align 4
  atomicrmw add ptr %out, i32 %sum monotonic
  ret void
}

; not: alloca
; check: atomicrmw add ptr %out, i32 42
