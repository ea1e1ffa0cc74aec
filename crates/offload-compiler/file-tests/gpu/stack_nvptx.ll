; run: finish and nvptx sm_70 ptx
; Recursion compares the real stack pointer with the room that the runtime gives.

define void @kernel(PARAMS) {
  call void @down(ptr %out)
  ret void
}

define internal void @down(ptr %out) noinline {
  %more = load volatile i1, ptr %out
  br i1 %more, label %again, label %done
again:
  call void @down(ptr %out)
  store volatile i8 0, ptr %out
  br label %done
done:
  ret void
}

; check: .version 7.3
; check: .visible .global .align 8 .u64 __offload_stack_room
; unordered: stacksave
; unordered: [__offload_stack_room]
; check: more stack than this device gives
; check: stack_before_recursion: Some(2048)
