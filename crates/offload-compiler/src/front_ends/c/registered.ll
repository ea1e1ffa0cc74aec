; The destructors of C++ objects, which run in the reverse of the order of construction.
; There is room for one from each place that registers any.

@__offload_registered = internal global [COUNT x [2 x ptr]] zeroinitializer, align 8
@__offload_registrations = internal global i32 0, align 4

define i32 @__cxa_atexit(ptr %function, ptr %object, ptr %library) {
entry:
  %index = atomicrmw add ptr @__offload_registrations, i32 1 monotonic, align 4
  %fits = icmp ult i32 %index, COUNT
  br i1 %fits, label %keep, label %end
keep:
  %function.at = getelementptr [2 x ptr], ptr @__offload_registered, i32 %index, i32 0
  %object.at = getelementptr [2 x ptr], ptr @__offload_registered, i32 %index, i32 1
  store ptr %function, ptr %function.at, align 8
  store ptr %object, ptr %object.at, align 8
  br label %end
end:
  %failed = phi i32 [ 1, %entry ], [ 0, %keep ]
  ret i32 %failed
}

define void @__offload_run_registered() {
entry:
  %asked = load i32, ptr @__offload_registrations, align 4
  %kept = call i32 @llvm.umin.i32(i32 %asked, i32 COUNT)
  br label %test
test:
  %left = phi i32 [ %kept, %entry ], [ %index, %run ]
  %done = icmp eq i32 %left, 0
  br i1 %done, label %end, label %run
run:
  %index = sub i32 %left, 1
  %function.at = getelementptr [2 x ptr], ptr @__offload_registered, i32 %index, i32 0
  %object.at = getelementptr [2 x ptr], ptr @__offload_registered, i32 %index, i32 1
  %function = load ptr, ptr %function.at, align 8
  %object = load ptr, ptr %object.at, align 8
  call void %function(ptr %object)
  br label %test
end:
  ret void
}
