; run: checked
; Only the optimiser can tell that the call is dead, and the entry must load without the function.

; check: "unreachable"
; not: @getpid
define void @kernel(PARAMS) {
  %never = icmp ugt i64 %thread_id_x, 5000
  br i1 %never, label %dead, label %end
dead:
  call i32 @getpid()
  br label %end
end:
  ret void
}

declare i32 @getpid()
