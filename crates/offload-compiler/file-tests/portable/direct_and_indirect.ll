; run: portable inline
; A function that is called by name and through a table is inlined in both places.

@methods = internal constant [2 x ptr] [ptr @one, ptr @two]

define void @kernel(PARAMS) {
  call void @one(ptr %in)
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

; check: define void @kernel
; not: call
; check: ret void
; not: define
