; run: checked
; An access happens only if its hook allows it.

; check: $(verdict=$V) = call i32 $V(i32 0, i64 $V, i64 4, i64 0)
; nextln: $(allowed=$V) = icmp eq i32 $verdict, 0
; nextln: br i1 $allowed
; check: store i32 7
define void @kernel(PARAMS) {
  %at = getelementptr i32, ptr %out, i64 %thread_id_x
  store i32 7, ptr %at
  ret void
}
