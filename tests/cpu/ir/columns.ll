; PASSES: place_shared plan_variants split_regions find_runs vectorize

@x = external global [0 x i32]
@tile = internal global [16 x [16 x i32]] undef, section "kernelpack_shared"

; The tile suggests a tall block, so `threadIdx.y` is a loop's counter and not read from a table.
; CHECK-LABEL: define void @tall.avx2x8(
; CHECK: [[Y:%.+]] = trunc nuw nsw i64 {{%.+}} to i32
; CHECK: store i32 [[Y]], ptr @x
define void @tall(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %y = call i32 @__kp_thread_index(i32 1)
  %own = getelementptr [16 x i32], ptr @tile, i32 %y, i32 %t
  store i32 %t, ptr %own
  store i32 %y, ptr @x
  ret void
}
