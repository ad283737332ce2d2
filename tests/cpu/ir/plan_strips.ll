; PASSES: plan_variants plan_strips

@x = external global [0 x i32]

; CHECK-LABEL: ; Kernel only_global_x
; CHECK-NEXT: ; avx512, {{.*}}, in fused strips of 16384
define void @only_global_x(ptr %context) {
  %block = call i32 @__kp_block_index(i32 0)
  %size = call i32 @__kp_block_size(i32 0)
  %t = call i32 @__kp_thread_index(i32 0)
  %start = mul i32 %block, %size
  %i = add i32 %start, %t
  %own = getelementptr i32, ptr @x, i32 %i
  store i32 0, ptr %own
  ret void
}

; CHECK-LABEL: ; Kernel knows_its_block
; CHECK-NEXT: ; avx512, {{.*}}, in strips of 16384
define void @knows_its_block(ptr %context) {
  %block = call i32 @__kp_block_index(i32 0)
  %size = call i32 @__kp_block_size(i32 0)
  %t = call i32 @__kp_thread_index(i32 0)
  %start = mul i32 %block, %size
  %i = add i32 %start, %t
  %own = getelementptr i32, ptr @x, i32 %i
  store i32 %t, ptr %own
  ret void
}

; CHECK-LABEL: ; Kernel works_together
; CHECK-NOT: strips
define void @works_together(ptr %context) {
  call void @__kp_barrier()
  ret void
}
