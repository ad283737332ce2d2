; TARGET: cpu_aarch64
; PASSES: choose_processor plan_variants split_regions fit_variants vectorize

@x = external global [0 x i32]

; A group with idle lanes takes a loop over the others.
; CHECK-LABEL: define void @unit_stride.neonx32(
; CHECK-NOT: @llvm.masked
; CHECK: store <32 x i32> zeroinitializer
; CHECK-NOT: @llvm.masked
define void @unit_stride(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr i32, ptr @x, i32 %t
  store i32 0, ptr %own
  ret void
}

; CHECK-LABEL: define void @looked_up.neonx32(
; CHECK: [[SAFE:%.+]] = select <32 x i1> {{.*}}, <32 x ptr>
; CHECK: @llvm.masked.gather.v32i32.v32p0(<32 x ptr> [[SAFE]], i32 1, <32 x i1> <i1 true,
define void @looked_up(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %square = mul i32 %t, %t
  %place = getelementptr i32, ptr @x, i32 %square
  %value = load i32, ptr %place
  %own = getelementptr i32, ptr @x, i32 %t
  store i32 %value, ptr %own
  ret void
}
