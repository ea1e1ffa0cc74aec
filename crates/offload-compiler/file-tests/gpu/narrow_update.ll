; run: nvptx sm_70 ptx
; The loop that updates part of a word starts with an atomic load, since a plain one would race.

define void @kernel(PARAMS) {
  %old = atomicrmw add ptr %out, i8 1 monotonic
  ret void
}

; check: ld.relaxed
; check: cas.b32
