; What rustc leaves to the C library and the compiler builtins, for devices that have neither.

define linkonce_odr i32 @memcmp(ptr %left, ptr %right, i64 %count) #0 {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %compare ]
  %done = icmp eq i64 %i, %count
  br i1 %done, label %end, label %compare
compare:
  %left.at = getelementptr i8, ptr %left, i64 %i
  %right.at = getelementptr i8, ptr %right, i64 %i
  %left.byte = load i8, ptr %left.at
  %right.byte = load i8, ptr %right.at
  %left.wide = zext i8 %left.byte to i32
  %right.wide = zext i8 %right.byte to i32
  %difference = sub i32 %left.wide, %right.wide
  %same = icmp eq i32 %difference, 0
  %next = add nuw i64 %i, 1
  br i1 %same, label %test, label %end
end:
  %order = phi i32 [ 0, %test ], [ %difference, %compare ]
  ret i32 %order
}

define linkonce_odr i32 @bcmp(ptr %left, ptr %right, i64 %count) #0 {
  %order = call i32 @memcmp(ptr %left, ptr %right, i64 %count)
  ret i32 %order
}

define linkonce_odr i64 @strlen(ptr %text) #0 {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %test ]
  %at = getelementptr i8, ptr %text, i64 %i
  %byte = load i8, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i8 %byte, 0
  br i1 %done, label %end, label %test
end:
  ret i64 %i
}

define linkonce_odr ptr @memcpy(ptr %to, ptr %from, i64 %count) #0 {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %count, i1 false)
  ret ptr %to
}

define linkonce_odr ptr @memmove(ptr %to, ptr %from, i64 %count) #0 {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %count, i1 false)
  ret ptr %to
}

define linkonce_odr ptr @memset(ptr %to, i32 %value, i64 %count) #0 {
  %byte = trunc i32 %value to i8
  call void @llvm.memset.p0.i64(ptr %to, i8 %byte, i64 %count, i1 false)
  ret ptr %to
}

; The conversions of the `half` crate, which are instructions on most devices.
define linkonce_odr float @__offload_f16_to_f32(i16 %bits) #0 {
  %half = bitcast i16 %bits to half
  %single = fpext half %half to float
  ret float %single
}

define linkonce_odr i16 @__offload_f32_to_f16(float %single) #0 {
  %half = fptrunc float %single to half
  %bits = bitcast half %half to i16
  ret i16 %bits
}

attributes #0 = { nounwind "no-builtins" }
