; PASSES: plan_variants split_regions vectorize

@x = external global [0 x i32]
@n = external global i32

; Both ends are tested against the bound. The vector of indices is built only if that fails.
; CHECK-LABEL: define void @clamp.avx512x32(
; CHECK: [[FIRST:%.+]] = load i32, {{.*}} !range
; CHECK: [[N:%.+]] = load i32, ptr @n
; CHECK: [[LAST:%.+]] = add i32 [[FIRST]], 31
; CHECK: icmp sle i32 [[FIRST]], [[N]]
; CHECK: icmp sle i32 [[LAST]], [[N]]
; CHECK-NOT: @llvm.smin.v32i32
; CHECK: br i1
; CHECK: @llvm.smin.v32i32
; CHECK: @llvm.masked.scatter
; CHECK: store <32 x i32>
; CHECK-LABEL: define void @clamp.avx2x32(
define void @clamp(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %n = load i32, ptr @n
  %i = call i32 @llvm.smin.i32(i32 %t, i32 %n)
  %own = getelementptr i32, ptr @x, i32 %i
  store i32 0, ptr %own
  ret void
}

; The ends may differ only in the bits that are kept.
; CHECK-LABEL: define void @kept_bits.avx512x32(
; CHECK: [[LAST:%.+]] = add i32 [[FIRST:%.+]], 31
; CHECK: [[DIFFERING:%.+]] = xor i32 [[FIRST]], [[LAST]]
; CHECK-NEXT: icmp ule i32 [[DIFFERING]], 63
; CHECK: store <32 x i32>
; CHECK-LABEL: define void @kept_bits.avx2x32(
define void @kept_bits(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %n = load i32, ptr @n
  %sum = add i32 %t, %n
  %i = and i32 %sum, 63
  %own = getelementptr i32, ptr @x, i32 %i
  store i32 0, ptr %own
  ret void
}

; Or in those that are cleared, and then one load serves all lanes.
; CHECK-LABEL: define void @cleared_bits.avx512x32(
; CHECK: icmp ule i32 {{.*}}, 63
; CHECK: load i32, ptr {{.*}}, align 1
; CHECK: @llvm.masked.gather
; CHECK-LABEL: define void @cleared_bits.avx2x32(
define void @cleared_bits(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %n = load i32, ptr @n
  %sum = add i32 %t, %n
  %i = and i32 %sum, -64
  %own = getelementptr i32, ptr @x, i32 %i
  %value = load i32, ptr %own
  store i32 %value, ptr @n
  ret void
}

; No group of 32 fits in two bits.
; CHECK-LABEL: define void @too_few_bits.avx512x32(
; CHECK-NOT: store <32 x i32>
; CHECK: @llvm.masked.scatter
; CHECK-NOT: store <32 x i32>
; CHECK-LABEL: define void @too_few_bits.avx2x32(
define void @too_few_bits(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %i = and i32 %t, 3
  %own = getelementptr i32, ptr @x, i32 %i
  store i32 0, ptr %own
  ret void
}

; If the ends have one quotient, the remainder has stride 1.
; CHECK-LABEL: define void @remainder.avx512x32(
; CHECK: [[LAST:%.+]] = udiv i32
; CHECK-NEXT: [[FIRST:%.+]] = udiv i32
; CHECK-NEXT: icmp eq i32 [[FIRST]], [[LAST]]
; CHECK: urem i32
; CHECK: <i32 0, i32 1, i32 2,
; CHECK: urem <32 x i32>
; CHECK-LABEL: define void @remainder.avx2x32(
define void @remainder(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %n = load i32, ptr @n
  %column = urem i32 %t, %n
  store i32 %column, ptr @n
  ret void
}

; If the ends agree, the mask is all or nothing.
; CHECK-LABEL: define void @condition.avx512x32(
; CHECK: [[FIRST:%.+]] = icmp slt i32 {{.*}}, [[N:%[0-9]+]]{{[[:space:]]+}}[[LAST:%.+]] = icmp slt i32 {{.*}}, [[N]]
; CHECK-NEXT: icmp eq i1 [[FIRST]], [[LAST]]
; CHECK: select i1 {{.*}}, i32 -1, i32 0
; CHECK: icmp slt <32 x i32>
; CHECK-LABEL: define void @condition.avx2x32(
define void @condition(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %n = load i32, ptr @n
  %even = shl i32 %t, 1
  %inside = icmp slt i32 %even, %n
  br i1 %inside, label %work, label %done
work:
  store i32 0, ptr @n
  br label %done
done:
  ret void
}
