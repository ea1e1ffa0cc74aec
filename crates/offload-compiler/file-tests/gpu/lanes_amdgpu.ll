; run: amdgpu gfx942 optimised
; A CDNA wave has 64 lanes, and a lane's number counts both halves.

define void @kernel(PARAMS) {
  %lane = call i32 @__gpu_lane_id()
  %count = call i32 @__gpu_num_lanes()
  %at = getelementptr i32, ptr %out, i32 %lane
  store i32 %count, ptr %at
  ret void
}

declare i32 @__gpu_lane_id()
declare i32 @__gpu_num_lanes()

; check: @llvm.amdgcn.mbcnt.hi
; check: store i32 64
