; PASSES: plan_variants split_regions vectorize

@x = external global i32

; All groups finish one region before any starts the next.
; CHECK-LABEL: define void @barrier.avx512x32(
; CHECK-NOT: __kp_barrier
; CHECK-LABEL: define void @barrier.avx2x32(
; CHECK: store i32 11, ptr @x
; CHECK: add nuw i64 {{.*}}, 1
; CHECK: store i32 22, ptr @x
; CHECK: add nuw i64 {{.*}}, 1
define void @barrier(ptr %context) {
  store i32 11, ptr @x
  call void @__kp_barrier()
  store i32 22, ptr @x
  ret void
}

; CHECK-LABEL: ; Kernel grid_sync
; CHECK-NEXT: ; avx512, 32 lanes along a row, may suspend
; CHECK: call void @__kp_grid_sync()
define void @grid_sync(ptr %context) {
  call void @__kp_grid_sync()
  ret void
}

; The groups name the next region, and must agree on it.
; CHECK-LABEL: define void @either_barrier.avx2x32(
; CHECK: call void @kp.fail(
; CHECK: switch i32
; CHECK-NEXT: i32 1, label
; CHECK-NEXT: i32 2, label
define void @either_barrier(ptr %context) {
  %flag = load i32, ptr @x
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %left, label %right
left:
  call void @__kp_barrier()
  ret void
right:
  call void @__kp_barrier()
  ret void
}
