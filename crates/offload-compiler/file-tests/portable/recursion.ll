; run: portable finish
; A recursive function takes a context, and counts its depth there. Only the kernel panics.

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

; check: define void @kernel
; check: call void @__offload_panic
; check: define internal void @down$(=[.\d]*)(ptr $(=[^,]*), ptr
; not: @__offload_panic
; check: recursion is more than 1024 calls deep
