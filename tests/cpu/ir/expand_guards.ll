; PASSES: check_accesses expand_guards

@table = global [8 x i32] zeroinitializer

; CHECK-LABEL: define void @k(
define void @k(ptr %context, ptr %p, i64 %i) {
; CHECK: icmp ult i64 %{{.*}}, 29
; CHECK: call void @kp.check_guarded
; CHECK: %value = load i32
  %entry = getelementptr i32, ptr @table, i64 %i
  %value = load i32, ptr %entry

; The bounds of a buffer come from the slot that the executor has filled.
; CHECK: call i64 @llvm.usub.sat.i64(i64 %{{[0-9]+}}, i64 3)
; CHECK: call void @kp.check_guarded
; CHECK: store i32 %value
  store i32 %value, ptr %p
  ret void
}
