; PASSES: plan_variants split_regions vectorize

@x = external global i32

; Along a row, the index is lane 0's. Across rows, it comes from a table.
; CHECK-LABEL: define void @thread_index.avx2x32(
; CHECK: load i32, {{.*}} !range
; CHECK-NOT: load <32 x i32>
; CHECK-LABEL: define void @thread_index.avx2x32.{{[0-9]+}}(
; CHECK: [[ROW:%.+]] = getelementptr [3 x [32 x i32]], ptr {{.*}}, i32 1
; CHECK-NEXT: load <32 x i32>, ptr [[ROW]]
define void @thread_index(ptr %context) {
  %y = call i32 @__kp_thread_index(i32 1)
  store volatile i32 %y, ptr @x
  ret void
}

; A call is made for each lane, after the context has been told which thread that is.
; CHECK-LABEL: define void @calls.avx2x32(
; CHECK: [[LANE:%.+]] = call i32 @llvm.cttz.i32(
; CHECK: [[WIDE:%.+]] = zext i32 [[LANE]] to i64
; CHECK: [[SUM:%.+]] = add nuw i64 {{.*}}, [[WIDE]]
; CHECK: [[X:%.+]] = trunc nuw nsw i64 [[SUM]] to i32
; CHECK: [[FIELD:%.+]] = getelementptr inbounds i8, ptr %0, i64 112
; CHECK-NEXT: store i32 [[X]], ptr [[FIELD]]
; CHECK: call void @helper(ptr %0)
define void @calls(ptr %context) {
  call void @helper(ptr %context)
  ret void
}

define internal void @helper(ptr %context) {
  ret void
}
