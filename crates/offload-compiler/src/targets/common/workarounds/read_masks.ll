; Reads every mask register of AVX-512, in a block that never runs.
define linkonce_odr void @__offload_read_masks() alwaysinline nounwind {
entry:
  %zero = call i32 asm "", "=r,0"(i32 0) nounwind
  %never = icmp ne i32 %zero, 0
  br i1 %never, label %read, label %done, !prof !0
read:
  call void asm sideeffect "", "{k0},{k1},{k2},{k3},{k4},{k5},{k6},{k7}"(
      i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0) nounwind
  unreachable
done:
  ret void
}

!0 = !{!"branch_weights", i32 0, i32 1}
