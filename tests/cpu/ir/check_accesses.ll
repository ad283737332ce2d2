; PASSES: check_accesses

; CHECK: [[READ:@[0-9]+]] = {{.*}} c"in k: out-of-bounds read\00"
; CHECK: [[ATOMIC:@[0-9]+]] = {{.*}} c"in k: out-of-bounds atomic operation\00"
; CHECK: { ptr [[READ]], i64 8, i64 4 }, {{.*}} { ptr [[ATOMIC]], i64 0, i64 8 }
define void @k(ptr %p, i64 %i) {
  %row = alloca [4 x i32]
  %element = getelementptr i32, ptr %row, i64 %i
  %before = getelementptr i8, ptr %p, i64 -8

; Only the executor knows the size of a buffer. This guard serves the atomic operation too.
; CHECK: [[ADDRESS:%[0-9]+]] = ptrtoint ptr %p
; CHECK-NEXT: [[LOWEST:%[0-9]+]] = add i64 [[ADDRESS]], -8
; CHECK: call void @kp.guard(i64 [[LOWEST]], i64 %{{[0-9]+}}, ptr @{{[0-9]+}}, i64 12, i64 0, i32 0)
; CHECK-NEXT: load i32
  %value = load i32, ptr %p

; CHECK: mul i64 %i, 4
; CHECK: call void @kp.guard(i64 %{{.*}}, i64 0, ptr @{{[0-9]+}}, i64 4, i64 16, i32 0)
; CHECK-NEXT: store i32
; CHECK-NEXT: atomicrmw
  store i32 %value, ptr %element
  %old = atomicrmw add ptr %before, i64 1 monotonic

; This is in bounds whatever happens, and the next may follow a `free`.
; CHECK-NEXT: store i32 0, ptr %row
; CHECK-NEXT: call void @other()
; CHECK: call void @kp.guard
; CHECK-NEXT: store i32 1
  store i32 0, ptr %row
  call void @other()
  store i32 1, ptr %p

; CHECK-NEXT: call void @kp.check(ptr %p, i64 %i, ptr %p, i64 0,
; CHECK-NEXT: call void @llvm.memset
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %i, i1 false)
  ret void
}

declare void @other()
