; run: nvptx sm_70 ptx
; An address that may be of a thread's own variable is tested before an atomic access.

define void @kernel(PARAMS) {
  %own = alloca i32
  store i32 0, ptr %own
  %is.first = icmp eq i64 %thread_id_x, 0
  %slot = select i1 %is.first, ptr %own, ptr %out
  %old = atomicrmw add ptr %slot, i32 1 monotonic
  store atomic i32 %old, ptr %slot monotonic, align 4
  ret void
}

; not: atom
; check: isspacep.local
; nextln: bra
; check: atom.add.u32
