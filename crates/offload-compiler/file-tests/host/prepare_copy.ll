; run: host x86-64-v4 prepared
; A copy becomes loads and stores, which lanes can do, and one thread's promises go.

define void @kernel(PARAMS) {
  %has.room = icmp ugt i64 %out.len, 2
  call void @llvm.assume(i1 %has.room)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %out, ptr align 4 %in, i64 12, i1 false)
  ret void
}

; not: call
; check: store i32
; check: store i32
; check: store i32
; not: call
