; PASSES: plan_variants split_regions vectorize

@x = external global i32

; Both sides run, each unless its mask is empty, and the phi is a blend.
; CHECK-LABEL: define void @divergent_branch.avx512x32(
; CHECK: [[ODD:%.+]] = bitcast <32 x i1> {{.*}} to i32
; CHECK-NEXT: [[LEFT:%.+]] = and i32 [[MASK:%.+]], [[ODD]]
; CHECK-NEXT: icmp ne i32 [[LEFT]], 0
; CHECK: store i32 11, ptr @x
; CHECK: select <32 x i1> {{.*}}, <32 x i32> <i32 1,
; CHECK: [[EVEN:%.+]] = xor i32 [[ODD]], -1
; CHECK-NEXT: [[RIGHT:%.+]] = and i32 [[MASK]], [[EVEN]]
; CHECK-NEXT: icmp ne i32 [[RIGHT]], 0
; CHECK: store i32 22, ptr @x
; CHECK: select <32 x i1> {{.*}}, <32 x i32> <i32 2,
; CHECK-LABEL: define void @divergent_branch.avx2x32(
define void @divergent_branch(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %odd = trunc i32 %t to i1
  br i1 %odd, label %left, label %right
left:
  store i32 11, ptr @x
  br label %join
right:
  store i32 22, ptr @x
  br label %join
join:
  %mixed = phi i32 [ 1, %left ], [ 2, %right ]
  store i32 %mixed, ptr @x
  ret void
}

; CHECK-LABEL: define void @uniform_branch.avx512x32(
; CHECK-NOT: <32 x
; CHECK: [[ODD:%.+]] = trunc i32 {{.*}} to i1
; CHECK: br i1 [[ODD]]
; CHECK-NOT: <32 x
; CHECK-LABEL: define void @uniform_branch.avx2x32(
define void @uniform_branch(ptr %context) {
  %block = call i32 @__kp_block_index(i32 0)
  %odd = trunc i32 %block to i1
  br i1 %odd, label %side, label %join
side:
  store i32 11, ptr @x
  br label %join
join:
  ret void
}

; The counter stays scalar, and the loop goes round while any lane is left.
; CHECK-LABEL: define void @divergent_loop.avx512x32(
; CHECK: [[MASK:%.+]] = load i32, ptr [[VARIABLE:%[0-9]+]], align 4{{[[:space:]]+}}[[I:%.+]] = load i32
; CHECK-NEXT: add i32 [[I]], 1
; CHECK: [[MORE:%.+]] = bitcast <32 x i1> {{.*}} to i32
; CHECK: [[STAYING:%.+]] = and i32 [[MASK]], [[MORE]]
; CHECK-NEXT: [[ANY:%.+]] = icmp ne i32 [[STAYING]], 0
; CHECK-NEXT: br i1 [[ANY]]
; CHECK: store i32 [[STAYING]], ptr [[VARIABLE]]
; CHECK-LABEL: define void @divergent_loop.avx2x32(
define void @divergent_loop(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %square = mul i32 %t, %t
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  store i32 %next, ptr @x
  %more = icmp ult i32 %next, %square
  br i1 %more, label %loop, label %done
done:
  ret void
}
