; PASSES: plan_variants split_regions choose_manners

@x = external global [0 x i32]

; CHECK-LABEL: ; Kernel nothing_between
; CHECK: ; region 1 runs once
define void @nothing_between(ptr %context) {
  store i32 1, ptr @x
  call void @__kp_barrier()
  call void @__kp_barrier()
  store i32 2, ptr @x
  ret void
}

; CHECK-LABEL: ; Kernel by_lane_alone
; CHECK: ; region 0 runs by the first warp
; CHECK-NOT: ; region
define void @by_lane_alone(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %lane = and i32 %t, 31
  %part = getelementptr i32, ptr @x, i32 %lane
  %value = load i32, ptr %part
  %other = call i32 @__kp_shuffle(i32 -1, i32 %value, i32 %value)
  call void @__kp_barrier()
  %own = getelementptr i32, ptr @x, i32 %t
  store i32 %other, ptr %own
  ret void
}

; CHECK-LABEL: ; Kernel histogram
; CHECK: ; region 0 runs by thread
define void @histogram(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr i32, ptr @x, i32 %t
  %value = load i32, ptr %own
  %counts = call ptr @__kp_shared_base()
  %bin = getelementptr i32, ptr %counts, i32 %value
  atomicrmw add ptr %bin, i32 1 monotonic, !kp.private !{}
  ret void
}
