; PASSES: check_accesses plan_variants split_regions vectorize

@table = global [64 x i32] zeroinitializer

; CHECK-LABEL: define void @k.avx512x32(
define void @k(ptr %context) {
; Consecutive addresses are tested at their ends.
; CHECK: call i32 @llvm.cttz.i32
; CHECK-COUNT-2: icmp ult i64 %{{.*}}, 253
; CHECK: call void @kp.guard
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr i32, ptr @table, i32 %t
  %index = load i32, ptr %own

; CHECK: icmp ult <32 x i64>
; CHECK: call void @kp.guard
  %other = getelementptr i32, ptr @table, i32 %index
  store i32 0, ptr %other
  ret void
}
