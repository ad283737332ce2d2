; TARGET: cpu_aarch64
; PASSES: choose_processor plan_variants fit_variants

; CHECK-NOT: avx
; CHECK: ; neon, 32 lanes
; CHECK-NOT: avx
define void @k(ptr %context) {
  %x = call i32 @__kp_thread_index(i32 0)
  store i32 %x, ptr %context
  ret void
}
