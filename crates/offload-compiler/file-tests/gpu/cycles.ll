; run: nvptx sm_70 ptx
; Variables that point at each other are declared before any initialiser names them.

@even = internal constant { ptr, i64 } { ptr @odd, i64 2 }, align 8
@odd = internal constant { ptr, i64 } { ptr @even, i64 1 }, align 8

define void @kernel(PARAMS) {
  %next = load volatile ptr, ptr @even
  store ptr %next, ptr %out
  ret void
}

; not: ahead
; check: .extern .global .align 8 .u64 $(name=\w+)[2];
; not: ahead
; check: = {generic($name),
; check: .visible .global .align 8 .u64 $name[2] = {
; not: ahead
