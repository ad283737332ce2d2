; PASSES: plan_variants split_regions vectorize

@x = external global [0 x i32]

; CHECK-LABEL: define void @unit_stride.avx2x32(
; CHECK: icmp eq i32 {{.*}}, -1
; CHECK: store <32 x i32> zeroinitializer
; CHECK: call void @llvm.masked.store.v32i32
define void @unit_stride(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr i32, ptr @x, i32 %t
  store i32 0, ptr %own
  ret void
}

; The vector starts at the last lane's address.
; CHECK-LABEL: define void @reversed.avx2x32(
; CHECK: [[LOWEST:%.+]] = getelementptr i8, ptr {{.*}}, i64 -124
; CHECK: shufflevector <32 x i32> {{.*}} <i32 31, i32 30,
; CHECK: store <32 x i32> {{.*}}, ptr [[LOWEST]]
define void @reversed(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %back = sub nsw i32 1024, %t
  %own = getelementptr i32, ptr @x, i32 %back
  store i32 %t, ptr %own
  ret void
}

; CHECK-LABEL: define void @other_stride.avx512x32(
; CHECK: call void @llvm.masked.scatter.v32i32
; CHECK-LABEL: define void @other_stride.avx2x32(
; CHECK-COUNT-32: store i32 7
define void @other_stride(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr [5 x i32], ptr @x, i32 %t
  store i32 7, ptr %own
  ret void
}

; Of lanes that write one address, the highest wins.
; CHECK-LABEL: define void @one_address.avx2x32(
; CHECK: [[IDLE:%.+]] = call i32 @llvm.ctlz.i32(
; CHECK-NEXT: [[LANE:%.+]] = xor i32 [[IDLE]], 31
; CHECK-NEXT: [[LAST:%.+]] = extractelement <32 x i32> {{.*}}, i32 [[LANE]]
; CHECK-NEXT: store i32 [[LAST]], ptr @x
define void @one_address(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  store i32 %t, ptr @x
  ret void
}

; CHECK-LABEL: define void @idle_registers.avx2x32(
; CHECK: @llvm.masked.gather.v8i32
; CHECK: [[UPPER:%.+]] = lshr i32 {{.*}}, 8
; CHECK-NEXT: [[BITS:%.+]] = trunc i32 [[UPPER]] to i8
; CHECK-NEXT: icmp ne i8 [[BITS]], 0
; CHECK: @llvm.masked.gather.v8i32
define void @idle_registers(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %square = mul i32 %t, %t
  %own = getelementptr i32, ptr @x, i32 %square
  %value = load i32, ptr %own
  store i32 %value, ptr @x
  ret void
}

; Each run of 8 lanes lies together, though the group does not.
; CHECK-LABEL: define void @by_register.avx2x32(
; CHECK-COUNT-4: load <8 x i32>
define void @by_register(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %row = lshr i32 %t, 3
  %column = and i32 %t, 7
  %own = getelementptr [100 x i32], ptr @x, i32 %row, i32 %column
  %value = load i32, ptr %own
  store i32 %value, ptr @x
  ret void
}
