; PASSES: plan_variants split_regions

@x = external global [0 x i32]
@y = external global [0 x i32]

; Only what cannot be recomputed is saved, and a uniform value only once.
; CHECK-LABEL: ; Kernel values_across_a_barrier
; CHECK: ; scratch: 4 bytes for each lane, and 8 for the group
; CHECK: define
; CHECK: store float %varying, {{.*}} !kp.unmasked
; CHECK: store double %uniform, {{.*}} !kp.unmasked
; CHECK-NEXT: ret i32 1
; CHECK: define
; CHECK: call i32 @__kp_thread_index(i32 0)
; CHECK: call ptr @kp.scratch(i32 0, i32 4)
; CHECK: call ptr @kp.scratch(i32 4, i32 0)
; CHECK: ret i32 0
define void @values_across_a_barrier(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr float, ptr @x, i32 %t
  %varying = load float, ptr %own
  %uniform = load double, ptr @y
  call void @__kp_barrier()
  store float %varying, ptr %own
  store double %uniform, ptr @y
  ret void
}

; CHECK-LABEL: ; Kernel counting_barrier
; CHECK: atomicrmw add ptr %1,
; CHECK: ret i32 1
; CHECK: [[TOTAL:%.+]] = freeze i32 %2
; CHECK-NEXT: store i32 [[TOTAL]], ptr @x
define void @counting_barrier(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %count = call i32 @__kp_barrier_count(i32 %t)
  store i32 %count, ptr @x
  ret void
}

; A clamped index is recomputed, so that its stride can still be guessed.
; CHECK-LABEL: ; Kernel clamp_across_a_barrier
; CHECK: ; scratch: 0 bytes for each lane
; CHECK: ret i32 1
; CHECK: call i32 @llvm.smin.i32(
define void @clamp_across_a_barrier(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %clamped = call i32 @llvm.smin.i32(i32 %t, i32 100)
  %own = getelementptr i32, ptr @x, i32 %clamped
  call void @__kp_barrier()
  store i32 0, ptr %own
  ret void
}
