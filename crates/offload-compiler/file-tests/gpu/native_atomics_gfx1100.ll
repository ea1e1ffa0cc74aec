; run: finish and amdgpu gfx1100 assembly
; An update that the bus lacks has its own instruction, and a loop for memory that is not the card's.

define void @kernel(PARAMS) {
  %value = load float, ptr %in
  %old = atomicrmw fadd ptr %out, float %value monotonic
  %next = getelementptr i32, ptr %out, i64 %thread_id_x
  %least = atomicrmw min ptr %next, i32 7 monotonic
  ret void
}

; unordered: global_atomic_add_f32
; unordered: global_atomic_min_i32
; unordered: global_atomic_cmpswap_b32
; check: updated_buffers: [16]
