; run: portable inline
; A call through a table becomes a choice between the functions that it may reach.

@methods = internal constant [2 x ptr] [ptr @one, ptr @two]

define void @kernel(PARAMS) {
  %at = getelementptr ptr, ptr @methods, i64 %thread_id_x
  %method = load ptr, ptr %at
  call void %method(ptr %out)
  ret void
}

define internal void @one(ptr %out) {
  store i32 111, ptr %out
  ret void
}

define internal void @two(ptr %out) {
  store i64 222, ptr %out
  ret void
}

; check: @methods
; sameln: inttoptr
; not: call
; check: store i32 111
; not: call
; check: store i64 222
