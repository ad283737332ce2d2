; PASSES: transpose_shared

@tile = internal global [32 x [81 x i32]] undef, section "kernelpack_shared"
@escapes = internal global [32 x [81 x i32]] undef, section "kernelpack_shared"

; CHECK-LABEL: define void @down_a_column(
; CHECK: [[START:%.+]] = getelementptr i32, ptr getelementptr ([32 x i32], ptr @tile, i32 5),
; CHECK: store i32 1, ptr [[START]]
; CHECK: store i32 2, ptr %other
define void @down_a_column(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr [32 x [81 x i32]], ptr @tile, i32 0, i32 %t, i32 5
  store i32 1, ptr %own
  %other = getelementptr [32 x [81 x i32]], ptr @escapes, i32 0, i32 %t, i32 5
  store i32 2, ptr %other
  store ptr @escapes, ptr %context
  ret void
}
