; run: host x86-64-v3 assembly
; A block that goes on waiting calls `sched_yield`.

define void @kernel(PARAMS) {
entry:
  br label %wait
wait:
  %seen = load atomic i32, ptr %out monotonic, align 4
  %is.set = icmp ne i32 %seen, 0
  br i1 %is.set, label %done, label %wait
done:
  ret void
}

; check: $$24, %eax
; check: syscall
