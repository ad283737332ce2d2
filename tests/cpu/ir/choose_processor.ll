; TARGET: cpu_aarch64
; PASSES: choose_processor

; CHECK: target triple = "aarch64-unknown-linux-gnu"
define void @k(ptr %context) {
  ret void
}
