; PASSES: plan_variants split_regions vectorize lower_primitives tidy_simd

@x = external global [0 x i32]

; A flag that lanes set in different rounds is blended under the mask, which AVX-512 alone hides.
; CHECK-LABEL: define void @k.avx512x32(
; CHECK: [[MASK:%.+]] = call <32 x i1> asm "", "=k,0"(<32 x i1>
; CHECK: select <32 x i1> [[MASK]], <32 x i1>
; CHECK-LABEL: define void @k.avx2x32(
; CHECK-NOT: asm
define void @k(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr i32, ptr @x, i32 %t
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load i32, ptr %own
  %flag = icmp eq i32 %value, %i
  store i32 %i, ptr %own
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %t
  br i1 %more, label %loop, label %done
done:
  br i1 %flag, label %mark, label %end
mark:
  store i32 -1, ptr %own
  br label %end
end:
  ret void
}
